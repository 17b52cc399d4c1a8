#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/source/span.hpp"
#include "vm/bytecode/ids.hpp"

/// What an editor asks about a game, apart from any protocol.
namespace fabula::assist {

using SymbolId = Id<struct SymbolTag>;

enum class Kind : u8 {
  Variable,
  Constant,
  Function,
  Action,  ///< CARL's, which is a routine and takes an event.
  Class,
  Thing,
  Room,
  EnumMember,
  ReaEntity,
  ReaType,
  Enum,
  Record,
  Alias,
  Script,
  Verb,
  Ending,
  ReaAction,
  Event,  ///< A message, a handler or a gateway, or an event that only texts name.
  Local,
  Parameter,
  Field,
  Method,
  State,
  // Only completion has these.
  Keyword,
  Type,
  Text,
};

/// One declaration.
struct Symbol {
  Kind kind;
  std::string name;  ///< A handler's is without its `On`.
  Span span;         ///< Of the name as it is written.
  Span whole;        ///< Nowhere for what stands in no outline.
  SymbolId parent;
  SymbolId base;        ///< What a class expands, or the type of an REA entity.
  SymbolId family;      ///< The first of those that must share a name, as a method does with what replaces it.
  TypeId type;          ///< Of a value, if it is known.
  FunctionId function;  ///< A routine's own, or the one that has a local.
  Span value;           ///< The first value, if one is written.
  std::vector<SymbolId> children;
};

/// A place where a symbol's name stands.
struct Use {
  Span span;
  SymbolId symbol;
  bool declares = false;  ///< For an event: it listens.
  bool inText = false;    ///< It is a string's contents, or some of them.
  u8 prefix = 0;          ///< The bytes of an `On` before the name.
};

/// A game's declarations and their uses, in all its files.
class Index {
 public:
  const Symbol& operator[](SymbolId id) const { return symbols_[id]; }
  Symbol& edit(SymbolId id) { return symbols_[id]; }
  IdRange<SymbolId> ids() const { return symbols_.ids(); }

  void reserve(std::size_t symbols, std::size_t uses);
  SymbolId add(Symbol symbol);
  void addUse(Use use) { uses_.push_back(use); }
  void unite(SymbolId a, SymbolId b);
  /// After the last declaration that can hold others.
  void orderContainers();
  /// After the last change.
  void finish();

  SymbolId familyOf(SymbolId id) const;
  SymbolId declaredAt(Span name) const;
  /// The innermost declaration around a place. A class goes on to the next.
  SymbolId around(SourceId file, u32 offset) const;
  /// Those that have the name in any letter case, locals aside.
  std::span<const SymbolId> named(std::string_view name) const;
  /// Of this kind, by preference with just this spelling.
  SymbolId find(Kind kind, std::string_view name) const;

  /// Ordered by place.
  const std::vector<Use>& uses() const { return uses_; }
  std::span<const Use> usesIn(SourceId file) const;
  /// The one that the place is in or just after. May be null.
  const Use* useAt(SourceId file, u32 offset) const;
  std::vector<Use> usesOf(SymbolId symbol) const;

  /// The declarations of entities', records' and REA entities' types.
  std::unordered_map<u32, SymbolId> ownersOfTypes;

 private:
  Table<SymbolId, Symbol> symbols_;
  std::vector<Use> uses_;
  std::vector<SymbolId> containers_;
  std::unordered_map<u64, SymbolId> byPlace_;
  std::unordered_map<std::string, std::vector<SymbolId>> byName_;
};

/// The same for two spans that start at one place.
inline u64 keyOf(Span span) { return u64{span.file.index} << 32 | span.begin; }

}  // namespace fabula::assist
