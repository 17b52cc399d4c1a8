#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>

#include "vm/analysis/value_flow.hpp"
#include "vm/bytecode/builtins.hpp"

namespace fabula {

/// What each instruction of a verified module reads, writes, runs and risks, by variable and by thing.
class Summary {
 public:
  using NodeId = ValueFlow::NodeId;
  using CellId = Id<struct CellTag>;

  /// A part of the game's memory.
  struct Cell {
    enum class Kind : u8 {
      Global,  ///< `index` is the GlobalId.
      Field,   ///< Of all the entities that have it.
      Held,    ///< `index` is the ThingId, as for the next two.
      Hidden,
      Whereabouts,
      Sprite,             ///< Whether the production's sprites of one name are visible.
      UndeclaredSprites,  ///< Likewise, for a game without a production.
      SpritePositions,
      Texts,
      Overlays,
      Descriptions,
      ThingPositions,
    };
    Kind kind = Kind::Global;
    u32 index = 0;
    const Variable* variable = nullptr;
    std::string_view name;
    bool referred = false;  ///< It is some call's `var` argument.
    std::vector<NodeId> loads, stores;
    bool large = false;    ///< It may hold a number that is a few steps from overflowing.
    bool resized = false;  ///< A save may give it another length than it starts with.
  };

  /// What a save may bring in that the module's own code can't make.
  struct Foreign {
    std::set<const Variable*> large, resized;
    std::map<FunctionId, u8> nouns;  ///< How many a run of this script is sure to have.
    std::set<ThingId> players;       ///< Besides the declared one.
    std::set<ClassId> destroyed;     ///< Their one entity may be gone.
    bool largeFrames = false;        ///< An entity's code may hold a large number as it waits.
  };

  enum class Nature : u8 {
    Inert,   ///< Gives values and stores them. It can't fail, whatever its operands.
    Pause,   ///< Likewise, but it may take time or interrupt a walk.
    Effect,  ///< It may fail, or change who runs or waits, or where the player is.
  };

  struct Step {
    Nature nature = Nature::Inert;
    bool outside = false;        ///< Its result comes from the clock, the host or the economy.
    bool large = false;          ///< Its result may be a few steps from overflowing.
    bool positional = false;     ///< A Pause or an Effect that moves a thing.
    ThingId moves;               ///< Which; none if that varies.
    bool movesPlayer = false;    ///< It is whoever has control then, for whom the first player stands in `moves`.
    std::vector<NodeId> vital;   ///< The values on which its pause or effect depends.
    std::vector<CellId> senses;  ///< And the cells.
    std::vector<CellId> loads, stores;
    std::vector<FunctionId> callees;           ///< For an event, its guards, scripts, action, gateways and handlers.
    std::optional<ValueFlow::Range> duration;  ///< In microseconds, of a Pause that is no walk.
  };

  Summary(const Module& module, Foreign foreign);

  /// Whether each number in it is far from overflowing.
  static bool isSmall(const Value& value);

  const Module& module() const { return module_; }
  const ValueFlow& flow() const { return flow_; }
  const Step& operator[](NodeId id) const { return steps_[id]; }
  const Table<CellId, Cell>& cells() const { return cells_; }
  const Cell& operator[](CellId id) const { return cells_[id]; }

  /// For the kinds that go by thing, and those of which there is one.
  CellId cell(Cell::Kind kind, u32 index = 0) const { return CellId(firstOfKind_.at(kind) + index); }
  CellId globalAt(u32 slot) const { return globalCells_[slot]; }
  CellId fieldAt(ClassId type, u32 slot) const {
    return slot < kBuiltinFieldSlots ? builtinFields_[slot] : fieldCells_[type][slot];
  }
  CellId spriteNamed(std::string_view name) const;

  /// What reads this value: for an argument, the parameter; and for a Result, the calls.
  const std::vector<NodeId>& usersOf(NodeId value) const { return users_[value]; }
  /// The instructions that may enter it.
  const std::vector<NodeId>& callers(FunctionId function) const { return callers_[function]; }
  /// The functions that can't reach themselves, each after all that it may enter.
  const std::vector<FunctionId>& calleesFirst() const { return calleesFirst_; }
  /// What the event runs at once. `awaited` is set if code may be waiting for it too.
  std::vector<FunctionId> listeners(std::string_view event, bool& awaited) const;
  /// How many the sentence that started it is sure to have had.
  u8 nounsOf(FunctionId script) const { return nouns_[script]; }
  bool uses(Op op) const { return usedOps_[static_cast<u8>(op)]; }
  bool uses(Builtin builtin) const { return !sitesOf(builtin).empty(); }
  const std::vector<NodeId>& sitesOf(Builtin builtin) const { return builtinSites_[static_cast<u8>(builtin)]; }
  bool isCallOf(NodeId id, Builtin builtin) const;

  /// Those who can have control.
  const std::vector<ThingId>& players() const { return players_; }
  bool mayPlay(ThingId thing) const;
  bool switchesPlayer() const { return uses(Builtin::SetPlayer) || !foreign_.players.empty(); }
  const Foreign& foreign() const { return foreign_; }
  /// Whether an entity that has lived may be gone.
  bool losesEntities() const { return uses(Op::Destroy) || !foreign_.destroyed.empty(); }
  /// The values that an entity's code in this function holds as it waits.
  std::vector<NodeId> keptIn(FunctionId function) const;
  /// Whether an item that the player hasn't may be somebody else's, or it can matter whether it is.
  bool sharesItems() const {
    return othersCarry_ || switchesPlayer() || uses(Builtin::Carries) || uses(Builtin::InventoryAddTo) ||
           uses(Builtin::InventoryRemoveFrom);
  }
  /// Whether its result can change with the current room or player.
  bool readsRoom(NodeId id) const;
  /// Whether it is a `min` or a `max`.
  bool limits(NodeId id) const;
  /// Whether it makes an int of a real.
  bool rounds(NodeId id) const;

  /// Marks these values and all that are made from them, through calls and cells too. It goes on from an instruction
  /// that it comes to only if that `passes`.
  std::vector<bool> spread(std::vector<NodeId> from, const std::function<bool(NodeId)>& passes) const;

 private:
  friend class StepDescriber;

  void addCells();
  void addFieldCells();
  void indexCode();
  void indexListeners();
  void findPlayers();
  void describeSteps();
  void inherit();
  void countNouns();
  void findRecursion();
  void findOverflows();
  void findDoubling();
  void makeEffect(NodeId id);

  const Module& module_;
  Foreign foreign_;
  ValueFlow flow_;
  Table<NodeId, Step> steps_;
  Table<CellId, Cell> cells_;
  std::map<Cell::Kind, u32> firstOfKind_;
  std::vector<CellId> globalCells_, builtinFields_;
  Table<ClassId, std::vector<CellId>> fieldCells_;
  std::map<std::string_view, CellId> sprites_;
  std::map<std::string_view, ThingId> things_;
  std::multimap<std::string_view, FunctionId> listeners_;
  Table<FunctionId, std::vector<NodeId>> callers_;
  Table<FunctionId, u8> nouns_;
  Table<NodeId, std::vector<NodeId>> users_;
  std::vector<FunctionId> calleesFirst_;
  std::vector<ThingId> players_;
  bool othersCarry_ = false;  ///< From the start.
  std::vector<bool> usedOps_;
  std::vector<std::vector<NodeId>> builtinSites_;
};

}  // namespace fabula
