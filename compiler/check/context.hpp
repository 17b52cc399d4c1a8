#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "compiler/check/dialect.hpp"
#include "compiler/check/names.hpp"
#include "compiler/ir/analysis.hpp"
#include "compiler/source/diagnostic.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::check {

/// Who is asking for a name.
struct Viewpoint {
  bool ignoreCase = false;
  bool library = false;  ///< A library sees only its own names. A game sees its own, and behind them the libraries'.
};

/// A class's own members. The inherited ones are its parent's.
struct ClassNames {
  NameTable members;  ///< Fields, methods, and constants, which are Globals.
  NameTable types;
  NameTable states;                  ///< Rows of Class::states.
  std::map<u32, NameTable> inState;  ///< The variables and constants of each state.
  bool broken = false;               ///< It may have any member.
  /// By folded name, the states that have such a variable, inherited ones too. Filled on demand.
  std::optional<std::unordered_map<std::string, std::vector<u32>>> statesByVariable;
};

/// What all checking shares: the module so far, its names, and where mistakes are reported.
///
/// It either builds a Program from syntax trees, or looks at a finished Module so that snippets can be checked against
/// it. Whatever adds declarations is for the first use alone.
class Context {
 public:
  Context(Analysis& analysis, Diagnostics& diagnostics);
  explicit Context(const Module& module);

  /// Sends what the next snippet reports, and the texts that it adds, to these.
  void beginSnippet(const SourceSet& sources, Diagnostics& diagnostics, std::vector<std::string>& texts);
  bool isSnippet() const { return program_ == nullptr; }

  const Module& module() const { return module_; }
  Module& edit() { return program_->module; }
  ir::Program& program() { return *program_; }
  /// In load order, the libraries first.
  std::span<const ast::File> files() const { return files_; }
  const SourceSet& sources() const { return *sources_; }
  Diagnostics& diagnostics() { return *diagnostics_; }
  Diagnostic& report(Code code, Span span, std::string message);
  /// Sends reports elsewhere, and gives where they went until now.
  Diagnostics& redirect(Diagnostics& diagnostics);

  /// Adds the span's file to the module if need be.
  Location locate(Span span);
  bool isLibrary(SourceId source) const;
  bool isLibrary(Location location) const;
  Viewpoint viewpoint(const ast::File& file) const;

  // ---- Names

  /// False after reporting `duplicate-name`; the first declaration keeps the name.
  bool declare(Space space, const ast::File& file, ast::Name name, Symbol symbol);
  bool declare(Space space, const ast::File& file, ast::Name name, u32 index) {
    return declare(space, file, name, Symbol{.index = index});
  }
  bool declare(NameTable& table, NameTable::Entry entry);
  NameTable& table(Space space, bool library) { return tables_[library][static_cast<u8>(space)]; }

  /// Reports nothing.
  NameTable::Match find(Space space, std::string_view name, Viewpoint from = {}) const;
  /// The row's index, or kNone after reporting "there is no room called 'x'" with the nearest name, or an ambiguity.
  u32 resolve(Space space, const ast::File& file, ast::Name name);
  /// The things of several rooms that have this name, in any letter case.
  std::span<const ThingId> namesakes(std::string_view name) const;
  void addNamesake(ThingId thing);
  /// Reports that the name could mean any of those, if there are any.
  bool reportNamesakes(std::string_view written, Span span);
  /// `room.name`, whether or not other rooms have such a thing. Reports nothing.
  NameTable::Match findThingIn(RoomId room, std::string_view name, Viewpoint from = {}) const;
  /// Notes that the name refers to the match. False after reporting that it might mean either of two.
  bool bind(NameTable::Match match, std::string_view written, Span span);
  /// The last word on a use holds. A declaration that is nowhere is something built in.
  void refer(Span use, Span declaration);
  void refer(Span use, const ReaField& field);

  /// Whether text that couldn't be read may have declared the name: for this use of it, or else for the whole game.
  bool mayBeInBrokenText(std::string_view name, Span use = {}) const;
  /// Reports `unknown-name` unless broken text may declare the name, in which case the result has no message and goes
  /// nowhere. `candidates` shows the names that may have been meant, and isn't called in a flood of errors.
  Diagnostic& reportUnknown(std::string_view name, Span span, std::string message,
                            const std::function<void(NearestName&)>& candidates);
  void showNames(Space space, Viewpoint from, NearestName& nearest);
  void showNames(const NameTable& table, NearestName& nearest);

  ClassId addClass(Class row);
  ClassNames& namesOf(ClassId id) { return classNames_[id]; }
  /// A field, method or constant, inherited or not.
  NameTable::Match findMember(ClassId id, std::string_view name, bool ignoreCase) const;
  NameTable::Match findState(ClassId id, std::string_view name, bool ignoreCase) const;
  /// The variables of the state as this class has it.
  const NameTable* stateNames(ClassId id, u32 state) const;
  bool mayHaveAnyMember(ClassId id) const;
  /// The states of the class that have a variable of this name. Only once all members are declared.
  std::span<const u32> statesWith(ClassId id, std::string_view variable);
  /// The classes that declare such a member without inheriting one. Likewise.
  std::span<const ClassId> classesWith(std::string_view member);

  /// Gives the earlier operator with the same name and parameters, if there is one, and else adds this one.
  FunctionId addOperator(FunctionId id);
  FunctionId exactOperator(std::string_view name, std::vector<TypeId> parameters, bool library) const;
  /// Their functions are named as they are written.
  std::span<const FunctionId> operators() const { return operators_; }

  // ---- Types

  /// Each gives kError for kError. So does `arrayOf` for an array type that a snippet's module lacks.
  TypeId arrayOf(TypeId element);
  TypeId referenceTo(TypeId type);
  TypeId entityType(ClassId id);
  TypeId reaEntityType(ReaTypeId id);
  /// Reports a type that no key can have.
  TypeId dictionaryOf(TypeId key, TypeId value, Span keySpan);
  /// The first name that a signature gets is the one that messages use.
  TypeId routineType(const std::vector<TypeId>& parameters, TypeId result, std::string_view name = {});
  bool hasRoutineTypes() const { return hasRoutineTypes_; }
  /// Once the records are laid out: does what `dictionaryOf` had to put off.
  void settleDictionaries();

  /// One is resolved when it is first named. Its Symbol has no index, and its place here as the ordinal.
  struct Alias {
    const ast::File* file;
    const ast::Alias* syntax;
    ClassId owner;
    TypeId type;
    bool open = false;
  };
  std::vector<Alias> aliases;
  TypeId aliasType(u32 index);
  TypeKind kindOf(TypeId type) const { return module_.types[type].kind; }
  /// An array's element, or what a reference refers to.
  TypeId innerType(TypeId type) const { return TypeId(module_.types[type].of); }
  /// A CARL or Scriptarin type. kError after reporting.
  TypeId resolveType(const ast::File& file, ast::TypeId id, ClassId within = {});
  /// None, without a report, if there is no such type.
  TypeId findType(std::string_view name, Viewpoint from, ClassId within = {}, Span use = {});
  /// With its article, for messages: "an int", "a Guard", "an array of string".
  std::string describe(TypeId type, Language language) const;

  // ---- The module's other tables

  /// The index in Module::texts.
  u32 internText(std::string_view text);
  std::string_view text(u32 index) const;
  /// With an empty body. Sets its location from `name`.
  FunctionId addFunction(Function function, Span name);
  /// Likewise. Slots are given out last of all.
  GlobalId addGlobal(Variable variable, Span name);
  /// Enters an event that a literal names into Module::events. Triggers and FIRE rules are entered without this.
  void nameEvent(std::string_view name);

  /// Routines and messages whose signatures couldn't be read, and records and REA entity types that may have more
  /// fields.
  std::unordered_set<u32> brokenFunctions, brokenMessages, brokenTypes;

  /// Where each member of a record or an enum is declared.
  std::map<std::pair<TypeId, std::size_t>, Span> memberNames;
  std::vector<std::string> namedEvents;
  /// By the script's name, the hidden variables that `visits` reads.
  std::map<std::string, GlobalId, std::less<>> visitCounters;
  /// A global, or a class's variable, that was named before its type or constant value was known.
  struct Awaited {
    ClassId owner;
    u32 index;
  };
  std::vector<Awaited> awaited;
  /// For a snippet: the type of an REA entity that only the running game knows by name, or none.
  std::function<ReaTypeId(std::string_view)> runningEntityType;

 private:
  void indexModule();
  void indexClass(ClassId id);
  TypeId intern(TypeKind kind, u32 of);
  TypeId internComposite(Type row);
  void indexComposite(TypeId id);
  bool checkKey(TypeId key, Span span);
  void layOutEntry(TypeId entry);

  const Module& module_;
  ir::Program* program_ = nullptr;
  References* references_ = nullptr;
  std::span<const ast::File> files_;
  const SourceSet* sources_ = nullptr;
  Diagnostics* diagnostics_ = nullptr;
  std::vector<std::string>* snippetTexts_ = nullptr;

  std::array<std::array<NameTable, kSpaces>, 2> tables_;
  Table<ClassId, ClassNames> classNames_;
  std::unordered_map<std::string, std::vector<ClassId>> classesByMember_;
  std::vector<FunctionId> operators_;
  std::map<std::tuple<std::string, std::vector<TypeId>, bool>, FunctionId> operatorsBySignature_;
  std::unordered_map<u64, TypeId> derivedTypes_;
  std::map<std::pair<TypeKind, std::vector<TypeId>>, TypeId> compositeTypes_;
  std::vector<std::pair<TypeId, Span>> unsettledEntries_;
  bool recordsAreLaidOut_ = false, hasRoutineTypes_ = false;
  u32 aliasDepth_ = 0;
  std::unordered_map<std::string, u32, TextHash, std::equal_to<>> texts_;
  std::unordered_set<std::string, TextHash, std::equal_to<>> events_;
  std::unordered_map<std::string, std::vector<Span>> unparsed_;  ///< The scopes, by folded name.
  std::unordered_map<std::string, std::vector<ThingId>> namesakes_;
  bool someTextIsUnread_ = false;
  std::vector<u32> moduleFiles_;  ///< For each source.
  std::size_t namesShown_ = 0;
  std::string lastUnknown_;
  Span lastUnknownSpan_;
  Diagnostic discarded_;
};

}  // namespace fabula::check
