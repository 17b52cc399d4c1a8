#pragma once

#include <bitset>

#include "vm/events/host.hpp"
#include "vm/events/program.hpp"
#include "vm/events/state.hpp"

namespace fabula {

class FunctionFacts;
struct Runtime;

/// Runs instructions. No script frame is ever on the C++ stack: an engine works on Work::frames, and leaves to
/// `perform` whatever it doesn't do itself.
///
/// Whenever an engine calls `perform` or `leaveActivation`, throws, or returns, the frames have their plain `function`,
/// `pc` and `base`. What the instruction names is in its plain registers, as is all that is live across an instruction
/// that can run other code or wait, or across a call that can reach a wait or a `goto`; counted objects are held by
/// plain registers alone. After those two calls any frame may be on top, or none, and the stack and the arena may have
/// moved.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Goes on from the top frame until no frame is left or `pauseRequested` is set. It may return sooner, and must when
  /// the top frame is abandoned. Throws ScriptError.
  virtual void run(Runtime& runtime) = 0;
};

/// An error whose place isn't that of the running code.
struct PlacedError : ScriptError {
  PlacedError(const std::string& message, Location at, ConditionId broken = {},
              Failure::Blame blamed = Failure::Blame::Code)
      : ScriptError(message), location(at), never(broken), blame(blamed) {}
  Location location;
  ConditionId never;
  Failure::Blame blame;
};

/// The error of code that has begun to wait.
struct TaskError : ScriptError {
  TaskError(const std::string& message, TaskId waiting) : ScriptError(message), task(waiting) {}
  TaskId task;
};

struct StepLimitError : ScriptError {
  using ScriptError::ScriptError;
};

enum class Status : u8 { Idle, Paused, Failed, Quit };

/// Memory that speeds up a layer's work, and that can be dropped at any time: not part of the state.
struct Cache {
  virtual ~Cache() = default;
  /// The entity in this row is new or gone, or its Position is about to change or just has.
  virtual void moved(u32 row) = 0;
};

/// One running game, and all that the functions of this layer need to move it on.
struct Runtime {
  Runtime(const Program& program, Host& host, const Options& options);

  const Program& program;
  const Module& module;
  Host* host;
  Options options;
  State state;
  Economy economy;
  Localizer localizer{module.wording, options.language};
  /// What making a line reuses, and the last one made, until the instruction that shows it takes it.
  struct {
    std::vector<Filler> fillers;
    std::string text;
    ShownLine made;
  } lineMaking;
  std::unique_ptr<Cache> worldCache;
  std::map<std::vector<ThingId>, Floor> piecedFloors;       ///< By the pieces that are shown. It can be dropped too.
  std::vector<std::shared_ptr<const FunctionFacts>> facts;  ///< By function, as they come to be needed.
  Observer* observer = nullptr;
  bool stepping = false;
  bool pauseRequested = false;
  u64 pauseAtStep = ~u64{0};  ///< Pauses once the total of steps has passed it.
  static constexpr u64 kNoBudget = ~u64{0};
  u64 budget = kNoBudget;  ///< Pauses once this instant has spent it. Each new instant starts with what is left.
  FrameMeter* meter = nullptr;
  std::bitset<256> tracedBuiltins;

  const Function& function(FunctionId id) const {
    return module.functions.has(id) ? module.functions[id]
                                    : state.work.snippets[id.index - module.functions.size()]->function;
  }
  Slot* registers(const Frame& frame) { return state.work.stack.data() + frame.base; }

  /// Null if it is gone.
  Entity* find(Slot handle) {
    Entity& entity = state.entities.rows[static_cast<u32>(handle)];
    return entity.generation == handle >> 32 ? &entity : nullptr;
  }
  Slot* fieldsOf(const Entity& entity) { return state.heap.arena().data() + entity.fields; }
  Slot handleOf(u32 row) const { return Slot{state.entities.rows[row].generation} << 32 | row; }

  /// Whoever writes an entity's Position calls this.
  void moved(Slot handle) {
    if (worldCache) worldCache->moved(static_cast<u32>(handle));
  }

  void countStep() {
    if (--state.steps.fuel < 0) refuel();
  }
  /// Counts work. It never fails or pauses: the next step does, so that a failure stands at the loop.
  void spend(u64 steps) { state.steps.spend(steps); }
  /// Fails past the limit. It comes before work that can be long, so that a row of such statements stops too.
  void checkSteps() const;
  /// Fails past the limit, and rations the fuel.
  void refuel();
  /// Asks for any pause that is due, and sets the fuel to what is left before the next pause or the limit.
  void ration();
  /// For work that takes time but no steps.
  void useBudget(u64 steps);
  /// The limit on steps starts afresh: time has moved, or the host has given an input.
  void beginInstant();

  bool traces(Options::Trace level) const { return options.trace >= level; }
  bool traces(Options::Trace level, std::string_view effect) const {
    return options.effects ? options.effects->contains(effect) : traces(level);
  }
  /// Works out what is traced, after `options` have changed.
  void listen();
  void emit(std::string_view effect, std::vector<Value> arguments, std::vector<LineLabel> labels = {}) {
    host->effect({state.now, effect, std::move(arguments), std::move(labels)});
  }
};

/// The state before the start: things where they are declared, globals zero, and nothing run.
State initialState(const Program& program, const Options& options);

/// Gives the globals their constant first values.
void assignFirstValues(Runtime& runtime);

/// Puts the start on the agenda.
void start(Runtime& runtime, std::span<const ReaSeed> moreEntities);

/// Works until the goal is reached.
Status run(Runtime& runtime, Engine& engine);

/// Does the next piece of work while no frame is left. False once the goal is reached.
bool schedule(Runtime& runtime);

/// When a timer, or a frame in which something can happen, is next due.
std::optional<Micros> nextInstant(const Runtime& runtime);

/// Runs the top frame's instruction, whose `pc` is already past it: any but jumps, arithmetic, comparisons of numbers,
/// moves, constants, Return, and calls of functions with code.
void perform(Runtime& runtime, const Instruction& instruction);

/// The error with the place and the stack at which the frames now stand.
Failure describeFailure(const Runtime& runtime, std::string message);
/// Likewise, for code that waits.
Failure describeFailure(const Runtime& runtime, std::string message, TaskId waiting);

/// The source line, clipped if it is long, and a line that points at the column. Nothing if the module lacks it.
std::string excerpt(const Module& module, Location location);
/// `file:line:column: error: message`, the source line, and the stack: of a deep one, the first and last 20 calls.
std::string formatFailure(const Module& module, const Failure& failure);

}  // namespace fabula
