#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/bytecode/module.hpp"
#include "vm/economy/state.hpp"
#include "vm/heap/heap.hpp"

namespace fabula {

/// How a module's rules and actions are run. Immutable, so VMs share it.
class EconomyPlan {
 public:
  /// The module outlives the plan, and its functions and types have been verified. Throws ScriptError, naming the
  /// place, if a record, clause or rule doesn't fit the types.
  explicit EconomyPlan(const Module& module);
  EconomyPlan(const EconomyPlan&) = delete;
  EconomyPlan& operator=(const EconomyPlan&) = delete;
  ~EconomyPlan();

  struct Parts;
  const Parts& parts() const { return *parts_; }

 private:
  std::unique_ptr<const Parts> parts_;
};

/// None of these changes a result.
struct EconomyOptions {
  enum class Vectors : u8 { Portable, Best };
  u32 threads = 0;  ///< The most that a frame uses, or 0 for one a core. None is started until the work is large.
  Vectors vectors = Vectors::Best;  ///< The widest instructions to use, where the CPU has them.
};

/// For a profile: told whenever a frame's work turns to another rule or action, or to none.
class FrameMeter {
 public:
  virtual ~FrameMeter() = default;
  virtual void turnToRule(u32 rule) = 0;
  virtual void turnToAction(ReaActionId action) = 0;
};

/// What a frame reads besides the entities.
struct FrameInput {
  double seconds = 0;             ///< What DeltaTime gives.
  std::span<const Slot> globals;  ///< End to end, as they are now.
  bool stepping = false;          ///< Ask for every rule, and announce every action. It may change from step to step.
  bool observed = false;          ///< A debugger counts calls, so a rule that makes any is asked for.
  FrameMeter* meter = nullptr;
};

/// What a frame wants next.
struct FrameStep {
  enum class Kind : u8 {
    Call,    ///< Call `function`, with `entity` if it takes one, and hand its result to `answer`.
    Fire,    ///< Queue `event`, and its rule's message with `arguments`.
    Action,  ///< `action` is about to run. Every action of a frame is announced before any takes effect.
    Done,
  };
  Kind kind = Kind::Done;
  FunctionId function;
  Slot entity = 0;
  u32 rule = kNone;  ///< In Module::reaRules, for Call and Fire.
  std::string_view event;
  ReaActionId action;
  std::vector<Slot> arguments;
};

/// Runs REA for one VM, on a state and a heap that outlive it and that may be assigned to between any two calls. What
/// it holds itself, scratch memory and threads, is not state. Runtime errors are ScriptError.
///
/// An entity is a handle, and zero is none. Slots are passed without their counts unless it says otherwise.
class Economy {
 public:
  /// Gives the state its tables, if it has none.
  Economy(const EconomyPlan& plan, EconomyState& state, Heap& heap, EconomyOptions options = {});
  Economy(const Economy&) = delete;
  Economy& operator=(const Economy&) = delete;
  ~Economy();

  void setOptions(EconomyOptions options);

  /// Creates entities in order, between frames, and returns their handles. A reference is the Name of an entity that
  /// exists or is among these; a Name without text means the seed whose index is its `integer`. If a value doesn't fit,
  /// or a name is unknown or taken, none is created. A save gives each seed the serial that it had, in rising order.
  std::vector<Slot> add(std::span<const ReaSeed> seeds, std::span<const u64> serials = {});

  /// Whether a frame could change anything, or fire an event.
  bool hasWork() const;

  bool alive(Slot entity) const { return state_.find(entity) != nullptr; }
  /// None if it is gone.
  ReaTypeId typeOf(Slot entity) const;
  /// Empty if it has none, or is gone. A view into the heap.
  std::string_view nameOf(Slot entity) const;
  /// Its place in the creation order of all types, from 1; 0 if it is gone.
  u64 serialOf(Slot entity) const;
  /// The live entity that has it, or none.
  Slot withSerial(u64 serial) const;
  /// The live entity of this name, such as `keep` or `Soldier#7`, or none; also none if `type` is given and it has
  /// another.
  Slot named(std::string_view name, ReaTypeId type = {}) const;

  u32 count(ReaTypeId type) const { return state_.tables[type].size() - state_.tables[type].removed; }
  /// In creation order. Like columns, they last until the next call that isn't const.
  std::span<const Slot> entities(ReaTypeId type) const {
    closeRows();
    return state_.tables[type].handles;
  }
  std::span<const Slot> column(ReaTypeId type, u32 slot) const {
    closeRows();
    return state_.tables[type].columns[slot];
  }
  /// Up to so many, in creation order.
  std::vector<Slot> firstEntities(ReaTypeId type, u64 most) const;
  /// Of an int or real slot, in creation order. Fails on overflow.
  Slot sum(ReaTypeId type, u32 slot) const;
  /// Whether `sum` has it at hand.
  bool knowsSum(ReaTypeId type, u32 slot) const;

  /// Fails if the entity is none or gone. The caller retains what it keeps.
  Slot load(Slot entity, u32 slot) const {
    const HandleEntry* entry = state_.find(entity);
    if (entry == nullptr) failOnNone();
    return state_.tables[entry->type].columns[slot][entry->row];
  }
  /// Likewise. Retains the value, and releases the old one.
  void store(Slot entity, u32 slot, Slot value);
  /// Between frames. All its fields are zero.
  Slot spawn(ReaTypeId type);
  /// Likewise. Its row stays until `closeRows`, which whoever reads the state's tables directly calls first.
  void destroy(Slot entity);
  void closeRows() const;

  /// Starts a frame, or goes on with the one that has started, until it needs the caller. Until a Call is answered,
  /// this asks for it again.
  FrameStep step(const FrameInput& input);
  /// The result of the Call that `step` asked for. Retains what it keeps. Without one, as after an error, the rule
  /// leaves that entity out in this frame. If `step` itself fails, the rest of its frame is dropped.
  void answer(std::span<const Slot> result);
  bool inFrame() const { return state_.frame.phase != FrameProgress::Phase::Idle; }

  /// An action's sources, and those that one of them would reach as the world stands, each in creation order.
  std::vector<Slot> sources(ReaActionId action) const;
  std::vector<Slot> targets(ReaActionId action, Slot source) const;

 private:
  struct Workspace;
  [[noreturn]] static void failOnNone();
  FrameStep stepOn(const FrameInput& input);

  const EconomyPlan::Parts& plan_;
  EconomyState& state_;
  Heap& heap_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace fabula
