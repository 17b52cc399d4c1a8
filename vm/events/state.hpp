#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "vm/bytecode/module.hpp"
#include "vm/economy/economy.hpp"
#include "vm/events/input.hpp"
#include "vm/events/name_index.hpp"
#include "vm/events/rank_set.hpp"
#include "vm/events/timers.hpp"
#include "vm/heap/heap.hpp"
#include "vm/support/text.hpp"

namespace fabula {

/// A handle is `generation << 32 | index`. Row 0 never lives, so the handle 0 is none.
struct Entity {
  enum class Phase : u8 {
    Gone,
    Fresh,     ///< Hasn't entered a state yet.
    Entering,  ///< `init` runs or waits.
    Looping,
    Leaving,  ///< `exit` runs, for a switch.
    Dying,    ///< `exit` runs, for `destroy`.
    FailedInInit,
    FailedInLoop,
  };
  u32 generation = 1;  ///< Grows when it is removed, so that old handles no longer fit.
  u32 fields = 0;      ///< Their offset in the heap's arena.
  ClassId type;
  u32 state = kNone, previousState = kNone;
  Phase phase = Phase::Gone;
  TaskId task;                 ///< Its state code, while that waits.
  u32 running = kNone;         ///< The activation of its state code, while that runs.
  u32 rank = 0;                ///< Its place in Entities::order.
  u32 previous = 0, next = 0;  ///< Among the live ones of exactly its class.
};

/// A WalkTo under way. It starts afresh from where the walker is whenever a script changes Position or Speed.
struct EntityWalk {
  TaskId task;
  Point from, to;
  Point last;  ///< The Position that the walk last wrote.
  Micros began = 0;
  double speed = 0;
};

struct Entities {
  struct OfClass {
    u32 first = 0, last = 0;
    u64 spawned = 0;  ///< The number after the newest `#`.
    u32 live = 0;     ///< With those of its subclasses.
  };
  std::vector<Entity> rows{1};
  std::vector<u32> unused;
  std::vector<u32> order;  ///< Rows in creation order, with 0 where one has gone.
  u32 gone = 0;            ///< How many such zeros there are.
  RankSet awake;           ///< Those who have something to do in their next turn.
  Table<ClassId, OfClass> classes;
  u32 turn = 0, turnEnd = 0;  ///< The ranks whose turn is still to come in this frame.
  std::map<Slot, EntityWalk> walks;
};

struct Tasks {
  Table<TaskId, Task> rows;
  std::vector<TaskId> unused;
  Table<ScriptId, TaskId> runs;                                                ///< Each script's root, while it runs.
  std::unordered_map<std::string, TaskId, TextHash, std::equal_to<>> waiters;  ///< By event. Never iterated.
  std::set<TaskId> askers;                                                     ///< Those in GetPlayerInput.
  std::map<u64, TaskId> requests;
  std::vector<TaskId> choices;  ///< The open ones, the newest last.
  Timers timers;
  u64 nextOrder = 1;   ///< For timers and requests.
  u32 foreground = 0;  ///< Timers that settling waits for.
  u32 cutscenes = 0;
};

struct ThingState {
  RoomId room;
  Point position;  ///< Out of date while it walks: see positionOf.
  TaskId walk;
  bool hidden = false;
  std::optional<ThingId> holder;  ///< Whose inventory has it. None stands for the player of a game without one.
  u8 direction = 0;
};

/// A chain of events that has begun.
struct Chain {
  ScriptId script;
  u32 trigger = 0;
  u32 heard = 0;  ///< How many of its earlier events have come.
};

/// One that a script has set.
struct Description {
  std::string text;  ///< In the source's language, if it is a line.
  ShownLine shown;
};

struct Stage {
  RoomId room;
  Table<ThingId, ThingState> things;
  std::map<ThingId, std::string> animations;
  VerbId verb;  ///< The sentence so far.
  ThingId object;
  bool taken = false;              ///< A trigger took a start of it.
  Table<ConditionId, u8> reached;  ///< Which endings have been traced.
  bool over = false;               ///< A final one has.
  std::vector<Chain> chains;       ///< In source order.
  ThingId player;
  std::map<ThingId, Description> descriptions;
  std::map<RoomId, Description> roomDescriptions;
};

/// Holds only what differs from the production's declarations. A sprite's key is its name, or `scene/name` where an
/// earlier scene has one of that name.
struct ProductionState {
  std::optional<std::string> scene;
  std::map<std::string, bool, std::less<>> visible;
  std::map<std::string, Point, std::less<>> positions;
  std::map<std::string, std::string, std::less<>> images;
  std::map<std::string, std::string, std::less<>> texts;
  std::set<std::string, std::less<>> overlays;  ///< Those shown.
  std::set<std::string, std::less<>> loops;     ///< Sounds.
};

/// Frames that the scheduler started together, and what follows when the outermost returns.
struct Activation {
  enum class Kind : u8 {
    Plain,
    WithResult,
    HostCall,
    Script,
    Constructor,
    Init,
    Loop,
    Exit,
    Gateway,
    Snippet,
    Abandoned
  };
  Kind kind = Kind::Plain;
  u32 firstFrame = 0;
  u32 origin = 0;  ///< The frame from which references to registers count: its first, except in a snippet.
  u32 detail = 0;  ///< Script: the TaskId. Exit: the state to enter.
  Slot entity = 0;
  Slot sender = 0;
};

/// Work that the scheduler has yet to do before it takes the next event.
struct Job {
  enum class Kind : u8 {
    InitializeGlobals,  ///< From `index` on.
    CreateEntities,
    Construct,  ///< The entity `handle`.
    QueueStart,
    FirstInit,     ///< Of the entity `handle`, in the state `index` if that isn't kNone.
    Resume,        ///< The task `index`, if its generation is still `handle`.
    Started,       ///< Likewise: all branches of its fork have begun.
    TestTriggers,  ///< See Triggering.
    RunAction,     ///< The function `index`, of the entity `handle` if it is a method.
    Broadcast,     ///< The message `index`.
    Deliver,       ///< The message `index`, to the entity `handle`, with any Work::announced.
    EndBroadcast,  ///< Lets go of those, which are the message `index`'s.
    Object,        ///< The player's next input is the thing `index`, which finishes the sentence.
    Walk,          ///< The player's, to Work::destination.
    Conditions,    ///< From `index` on; `handle` is 1 when that one's result is in.
    Turns,
    CountedTurns,  ///< Under a budget: each begins in the scheduler, which can pause between them.
    Posted,        ///< The next of Outside::posted.
    Economy,       ///< `handle` is 1 when a rule's result is in.
  };
  Kind kind;
  u32 index = 0;
  Slot handle = 0;
};

struct TriggerRef {
  ScriptId script;
  u32 trigger = 0;
};

/// An input, event or timer on its way through the guards.
struct Triggering {
  std::vector<TriggerRef> candidates;  ///< Any `on *`, then the others in source order, then the fallbacks.
  u32 next = 0;
  u32 firstFallback = kNone;
  bool testing = false;  ///< The guard of `next` has run.
  bool sentence = false;
  bool background = false;
  Nouns nouns;
  std::vector<ScriptId> takers;  ///< Only a sentence's may be running.
  std::vector<TaskId> woken;
  VerbId verb;  ///< While the guards are tested, and then until a script with `on *` has asked for it.
};

/// What only an engine's calls, or going on after an error, bring about.
struct Outside {
  /// How far a replay has got in its record.
  struct Playback {
    u64 next = 0, end = 0;  ///< The bytes that it may still read.
    u64 contacts = 0;       ///< With the host, since the last input.
    bool running = false;   ///< That input's work isn't done.
  };
  std::vector<Input> posted;
  u32 taken = 0;         ///< Of those.
  bool overran = false;  ///< The limit on steps has been passed at this instant.
  std::vector<ScriptId> failedScripts;
  std::vector<ConditionId> failedConditions;
  Playback playback;
  mutable NameIndex names;
};

/// What is under way within one instant. At rest, all of it but `outside` is empty or spent, and no save holds it.
struct Work {
  std::vector<Slot> stack;  ///< The frames' registers. Longer than they need.
  std::vector<Frame> frames;
  std::vector<Activation> activations;
  std::vector<Job> agenda;      ///< The last is next.
  std::vector<Job> afterDrain;  ///< Likewise, each when the queue has drained.
  /// Entries end to end: `id << 8 | QueueEntry`, then an event's name, or a message's target, sender and arguments,
  /// or a broadcast's arguments.
  std::vector<Slot> queue;
  std::size_t queueHead = 0;
  std::vector<Slot> delivery;  ///< The target and arguments of the message that a gateway decides on.
  MessageId delivered;
  std::vector<Slot> announced;  ///< The arguments of a message that goes to all who handle it.
  std::vector<Slot> result;     ///< Of the last WithResult activation; its reader releases it.
  TypeId resultType{0};
  Value returned;  ///< By the last HostCall.
  Triggering triggering;
  Point destination;                                     ///< Of a click on the floor, until its walk begins.
  std::vector<std::shared_ptr<const Snippet>> snippets;  ///< Their FunctionIds go on from the module's.
  bool changed = false;                                  ///< Something ran since the endings were last tested.
  bool frameDue = false;                                 ///< This instant's frame is still to come.
  u64 deliveries = 0;                                    ///< At this instant.
  std::array<Slot, 16> recent{};                         ///< The heads of the latest queue entries, to name a cycle.
  Outside outside;
};

enum class QueueEntry : u8 { Event, Message, Enter, Leave, Broadcast };

/// How far `run` goes.
struct Goal {
  enum class Kind : u8 { Drain, Settle, Until };
  Kind kind = Kind::Drain;
  Micros until = 0;  ///< For Settle, when it gives up.
};

/// A countdown, so that counting a step is one decrement.
struct Steps {
  i64 fuel = 0;
  u64 fuelEnd = 0;  ///< The total at which the fuel is used up.
  u64 instantStart = 0;
  u64 total() const { return fuelEnd - static_cast<u64>(fuel); }
  /// What the limit applies to: this instant's part of the total, and its work.
  u64 spent() const { return total() - instantStart; }
  /// Work counts towards the limit but not towards the total, by which a debugger finds its way back to a step.
  void spend(u64 work) {
    fuel -= static_cast<i64>(work);
    fuelEnd -= work;
    instantStart -= work;
  }
};

struct Failure {
  struct Call {
    std::string routine;
    Location location;
  };
  std::string message;
  Location location;
  std::vector<Call> stack;  ///< Innermost first.
  ConditionId never;        ///< If that is what held.

  /// What would have to end for the game to go on. `Code` is `task`, or else the top activation if there is one.
  enum class Blame : u8 { Everything, Code, Overrun };
  Blame blame = Blame::Everything;
  TaskId task;
  std::string subject;       ///< The name of the entity, REA row or script whose code it was.
  Slot entity = 0, row = 0;  ///< If it is one of the first two.
};

/// The whole running game, as plain data. A copy is a checkpoint, good at any pause, for machines of the same Game.
struct State {
  Heap heap;
  std::vector<Slot> globals;
  Entities entities;
  Tasks tasks;
  Stage stage;
  ProductionState production;
  EconomyState economy;
  std::map<std::string, std::shared_ptr<const GridMap>, std::less<>> generatedMaps;
  Micros now = 0;
  u64 random = 0;
  std::deque<i64> rolls;
  std::deque<Value> answers;

  Work work;
  Goal goal;
  Steps steps;
  bool started = false;
  bool quit = false;
  std::optional<Failure> failure;  ///< The frames stay as they were, for a debugger.
};

}  // namespace fabula
