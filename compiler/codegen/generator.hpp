#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "compiler/codegen/emitter.hpp"

namespace fabula::codegen {

/// What a script holds, by itself or in the scripts that it runs, from which the background follows; and what starting
/// it stores.
struct Holds {
  bool choice = false;
  bool eventWait = false;
  GlobalId visits;
  std::vector<GlobalId> parameters;
  bool disturbance = false;  ///< Of any function: see `findDisturbers`.
};

/// For each function, whether entities may be made or removed before a call of it returns.
std::vector<bool> findDisturbers(const ir::Program& program);

/// Turns one body into code.
class Generator : Emitter {
 public:
  struct Input {
    const Module& module;
    const ir::Body& body;
    const SourceFile* source = nullptr;
    u32 file = kNone;
    const Table<FunctionId, Holds>* scripts = nullptr;
    GlobalId visits;
  };

  /// The function may have a frame's registers already.
  Generator(const Input& input, Function& function);

  /// The body mustn't be read afterwards.
  void generate();
  /// The hidden variables that the body uses, each with its statement.
  const std::vector<std::pair<GlobalId, u32>>& hiddenVariables() const { return hidden_; }
  /// Without their function.
  const std::vector<Showing>& showings() const { return showings_; }

 private:
  /// A place whose entity and indexes have been worked out.
  struct Address {
    Place::Root root = Place::Root::Register;
    bool inEconomy = false;  ///< Instead, a slot of the REA entity `base`.
    u32 base = 0;
    u32 offset = 0;
    std::vector<u32> steps;
    TypeId type;
    u32 native = kNone;  ///< The place of the whole native variable that it lies in.

    /// A step into a dictionary. Its position is found afresh for each access, since any call may change it.
    struct Key {
      std::size_t step;
      TypeId dictionary;
      Registers registers;
    };
    std::vector<Key> keys;
    /// If set, the root register stands in for the list in the slot `column` of the REA entity in this register.
    u32 unit = kNone, column = 0;

    bool isRegisters() const { return root == Place::Root::Register && !inEconomy && steps.empty() && unit == kNone; }
  };

  /// To write adds the keys that are missing.
  enum class Access : u8 { Read, Write };

  struct Loop {
    Label exit, next;
    u32 fork = kNone;
  };

  struct OpenLocal {
    ir::LocalId id;
    u32 entry;  ///< In Function::locals or scriptLocals, or kNone.
  };

  // ---- places.cpp

  /// Whether evaluating it may change a local, which only a call that is given a reference can.
  bool changesLocals(ir::ExprId id);
  bool mentions(ir::ExprId id, ir::LocalId local) const;
  bool hasAddress(ir::ExprId id) const;
  /// With `keep`, it stays the same place whatever happens to the locals afterwards.
  Address address(ir::ExprId id, bool keep = false);
  Address variableAddress(const ir::Expr& expr, bool keep);
  /// One that a Place can name, even for an REA entity's list.
  Address collectionAddress(ir::ExprId id, bool keep = false);
  Address entryAddress(Address dictionary, Registers key);
  /// Whether evaluating it runs any of the game's own code.
  bool runsCode(ir::ExprId id) const;
  Address globalAddress(GlobalId id) const;
  Address scriptLocalAddress(ir::LocalId id) const { return globalAddress(body_[id].global); }
  static Address elementAddress(u32 array, u32 index, TypeId element);
  Registers registersOf(const Address& address) const;
  u32 place(const Address& address, u32 slot, TypeId type);
  u32 place(const Address& address) { return place(address, 0, address.type); }
  /// Before its place is used; and after that is changed.
  void fetch(const Address& address, Access access = Access::Read);
  void flush(const Address& address);
  void load(const Registers& targets, const Address& address);
  Registers load(const Address& address);
  void store(const Address& address, const Registers& sources);

  // ---- expressions.cpp

  /// Registers that hold the value: a local's own, or temporaries. With `keep`, always temporaries.
  Registers value(ir::ExprId id, bool keep = false);
  u32 scalar(ir::ExprId id, bool keep = false) { return value(id, keep).front(); }
  /// The values end to end. Each keeps what it was when its turn came.
  Registers values(std::span<const ir::ExprId> ids);
  /// A reference to a copy of an REA entity's field, since no reference reaches a column.
  u32 lendField(const ir::Expr& refer);
  /// A lone target is written last of all, so the expression may read it. Several must be unknown to it.
  void evaluate(const Registers& targets, ir::ExprId id);
  void unary(const Registers& targets, const ir::Expr& expr);
  void conditional(const Registers& targets, const ir::Expr& expr);
  void arrayLiteral(u32 target, const ir::Expr& expr);
  void call(const Registers& targets, const ir::Expr& expr);
  void query(const Registers& targets, const ir::Expr& expr);
  void first(const Registers& targets, const ir::Expr& expr);
  void sum(const Registers& targets, const ir::Expr& expr);
  void narrow(u32 target, u32 entity, TypeId type);
  Registers converted(Registers value, TypeId from, TypeId to);
  /// Of an array, a dictionary or a text.
  u32 lengthOf(u32 sequence);
  TypeId elementTypeOf(u32 sequence) const;
  void elementOf(const Registers& targets, u32 sequence, u32 index);
  /// Starts a loop over an array, which `nextElement` closes. Gives the index's register and the loop's start.
  std::pair<u32, u32> firstElement(u32 array, Label& exit);
  void nextElement(std::pair<u32, u32> loop);

  // ---- collections.cpp

  void dictionaryLiteral(u32 target, const ir::Expr& expr);
  void libraryFunction(const Registers& targets, const ir::Expr& expr);
  void interpolate(const Registers& targets, const Registers& given);
  /// Jumps if it is `truth` that the key is there. Gives the register of its position.
  u32 findKey(u32 dictionary, const Registers& key, bool truth, Label& label);
  void getValue(const Registers& targets, u32 dictionary, const Registers& keyAndDefault);
  void keysOf(u32 target, u32 dictionary);
  void indexOf(u32 target, u32 array, const Registers& sought);
  void extreme(u32 target, u32 array, Builtin choice);
  void gather(u32 target, const ir::Expr& expr);
  void joinArrays(u32 target, u32 left, u32 right);
  void change(const ir::Stmt& stmt);
  void permute(const Address& array, bool shuffles);

  // ---- sorting.cpp

  /// `routine` holds the value of `order`, if there is one.
  void sort(const Address& array, ir::ExprId order, const Registers& routine);
  void jumpIfBefore(const Registers& left, const Registers& right, ir::ExprId order, const Registers& routine,
                    Label& label);
  void callRoutine(const Registers& targets, ir::ExprId routine, u32 held, Registers arguments);

  // ---- populations.cpp

  void create(u32 target, const ir::Expr& expr, Registers arguments);
  /// For an AllOfClass or a ReaAll.
  u32 countOf(const ir::Expr& all);
  void listFirst(u32 target, const ir::Expr& all, u32 count);
  /// Whether a loop over those may end early, and sees the same ones whenever it looks.
  bool isSearch(const ir::Stmt& loop) const;
  std::pair<u32, u32> firstFound(u32 array, const ir::Expr& all, Label& exit);

  // ---- operators.cpp

  /// The left operand after the first `count` links. With `inPlace`, `targets` also gathers what lies between.
  void chain(const Registers& targets, const ir::Expr& expr, std::size_t count, bool inPlace = false);
  void applyLink(const Registers& targets, const Registers& left, TypeId leftType, const ir::Link& link);
  void operate(const Registers& targets, ir::Operation operation, const Registers& left, const Registers& right,
               FunctionId function = {});
  /// Compares two scalars. True if `target` gets the opposite of the answer.
  bool compare(u32 target, ir::Operation operation, u32 left, u32 right);
  void jumpOnComparison(bool truth, ir::Operation operation, const Registers& left, const Registers& right,
                        Label& label);
  void jumpIfAmong(const Registers& subject, std::span<const ir::ExprId> choices, Label& label);
  void jumpIfIn(const Registers& subject, TypeId type, ir::ExprId collection, Label& label);
  /// Jumps if the condition is `truth`, and else goes on with the next instruction.
  void branch(ir::ExprId condition, bool truth, Label& label);
  bool branchOnChain(const ir::Expr& expr, bool truth, Label& label);
  /// Sets `target` to whether control came here by `label`.
  void materialize(u32 target, Label& label);

  // ---- statements.cpp

  void statement(ir::StmtId id);
  void simpleStatement(const ir::Stmt& stmt);
  void statements(ir::List<ir::StmtId> list);
  /// Gives the statement's index, or kNone if it gets no marker.
  u32 mark(Statement::Kind kind, ir::Extent extent, bool implicit);
  void markAgain(u32 index);
  ir::Extent keyword(const ir::Stmt& stmt) const;
  ir::Extent head(const ir::Stmt& stmt, ir::ExprId last) const;
  void declare(const ir::Stmt& stmt);
  void openLocal(ir::LocalId id, u32 first);
  void openScriptLocal(ir::LocalId id);
  void closeLocals(std::size_t mark);
  void assign(const ir::Stmt& stmt);
  void update(const ir::Stmt& stmt, const Address& target, bool inRegister);
  bool appendsInPlace(const ir::Stmt& stmt) const;
  bool mayExtend(const ir::Stmt& stmt) const;
  Registers extended(const ir::Expr& joined, bool keep);
  void changeArray(const ir::Stmt& stmt);
  void send(const ir::Stmt& stmt);
  void ifStatement(const ir::Stmt& stmt);
  void caseStatement(const ir::Stmt& stmt);
  Loop loopBody(ir::StmtId body);
  void whileLoop(const ir::Stmt& stmt);
  void repeatLoop(const ir::Stmt& stmt);
  void forLoop(const ir::Stmt& stmt);
  void step(u32 counter, bool upwards);
  void forEachLoop(const ir::Stmt& stmt);
  void waitUntil(const ir::Stmt& stmt);

  // ---- lines.cpp

  void line(u32 target, ir::ExprId id);
  /// The next instruction shows this text.
  void noteShowing(ir::ExprId text);

  // ---- controllers.cpp

  void controller(const ir::Stmt& stmt);
  u32 beginFork(Fork::Kind kind);
  void endFork(u32 fork);
  void parallel(const ir::Stmt& stmt, Fork::Kind kind);
  void enclosed(const ir::Stmt& stmt, Fork::Kind kind);
  void once(const ir::Stmt& stmt, u32 statement);
  void cycle(const ir::Stmt& stmt, u32 statement);
  u32 shuffled(const ir::Stmt& stmt);
  void choose(const ir::Stmt& stmt);
  void offer(const ir::Arm& option, Label& start);
  void offerEach(const ir::Arm& option, Label& start);
  void takeChosen(const ir::Arm& option);
  void run(const ir::Stmt& stmt);
  void countVisit();
  void setHidden(GlobalId variable, u64 bits);
  void skipIfSet(GlobalId flag, Label& label);

  const Module& module_;
  const ir::Body& body_;
  const SourceFile* source_;
  const Table<FunctionId, Holds>* scripts_;
  GlobalId visits_;
  Function& function_;

  Table<ir::LocalId, u32> localRegisters_;
  std::vector<OpenLocal> openLocals_;
  std::unordered_map<u32, std::vector<u32>> spareLocals_;  ///< By type: the first registers of those out of scope.
  std::vector<Loop> loops_;
  std::vector<u32> referredNatives_;  ///< Places to flush once the call that has their references returns.
  std::vector<std::pair<Address, Registers>> lentFields_;  ///< Likewise, fields to store from their copies.
  /// For each expression, once it is known. Empty in a body without references.
  Table<ir::ExprId, std::optional<bool>> changesLocals_;
  u32 choices_ = 0, eventWaits_ = 0;  ///< How many have been passed, with those in scripts that are run.
  std::vector<std::pair<GlobalId, u32>> hidden_;
  std::vector<Showing> showings_;
};

}  // namespace fabula::codegen
