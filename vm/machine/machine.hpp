#pragma once

#include <memory>
#include <optional>
#include <span>

#include "vm/machine/view.hpp"
#include "vm/support/text.hpp"

namespace fabula {

namespace tune {
class TunedProgram;
}

/// A verified module, made ready to run. Immutable: machines on any threads may share it.
class Game {
 public:
  /// Throws ScriptError if the module's parts don't fit together.
  explicit Game(Module verified);
  ~Game();

  const Module& module() const { return program_.module; }
  const Program& program() const { return program_; }
  std::unique_ptr<Engine> makeFastEngine() const;

 private:
  Program program_;
  std::unique_ptr<const tune::TunedProgram> tuned_;
};

/// A name that isn't spelt as it is declared stands for the only one that this turns into the same text. The VM has no
/// tables of Unicode, so a host that has them brings its own.
using Fold = std::string (*)(std::string_view);

/// The index of the name that is meant, or kNone if none is, or several may be.
u32 findSpelling(std::span<const std::string_view> names, std::string_view written, Fold fold = asciiLower);

/// Stands between a machine's `run` and the work: a profiler, or a replay that has inputs to give.
class Driver {
 public:
  virtual ~Driver() = default;
  virtual Status drive(Runtime& runtime, Engine& engine) = 0;
};

/// One play of a game. An input only queues its work: give it while `atRest`, set a goal, and `run`.
class Machine {
 public:
  Machine(std::shared_ptr<const Game> game, Host& host, const Options& options = {});
  ~Machine();

  /// `moreEntities` are a world file's.
  void start(std::span<const ReaSeed> moreEntities = {});
  /// A whole sentence, as `do` gives it. `second` may be none, and so may `first` if the verb has a trigger without
  /// objects.
  Refusal sentence(VerbId verb, ThingId first, ThingId second = {});
  /// What a click means to every host: a verb, or else a thing, a sprite or a hotspot. A sprite or hotspot that has a
  /// thing's name gets the click, unless a verb waits for its object and the thing is in reach.
  /// What the player means by a name, if anything: of several that share it, the one in the current room.
  ThingId thingCalled(std::string_view name, Fold fold = asciiLower) const;
  Refusal click(std::string_view name, Fold fold = asciiLower);
  Refusal key(std::string_view name, Fold fold = asciiLower);
  /// A click on the floor: a `walkToPos` of the player, which interrupts the walk before it.
  Refusal walk(Point target);
  /// An option's number or a part of its text while a choice is open; else it is queued.
  Refusal answer(const Value& answer);
  void fire(std::string_view event);
  /// Whether the game names this event, or something waits for it.
  bool knows(std::string_view event) const;
  /// May come before the start.
  void roll(i64 result);
  /// A routine that doesn't wait.
  Refusal call(FunctionId function, std::span<const Value> arguments);
  /// What it gave, or the entity of a Spawn. Null while it runs.
  const Value* returned() const;
  /// Any input of an engine's, with the goal that it brings.
  Refusal give(const Input& input);
  /// Ends the code that has failed, so that `run` goes on with the same goal. False if the game can't go on.
  bool recover();

  /// A BCP 47 tag, at any time. It isn't part of the state, so it outlasts loads. An open choice changes at once.
  Refusal setLanguage(std::string_view tag);

  /// The goal: an empty queue, without moving time.
  void drain() { runtime_.state.goal = {Goal::Kind::Drain}; }
  /// The goal: no line, walk or delay pending outside the background.
  void settle();
  /// The goal: so much later, with all that is due by then.
  void advance(Micros duration);
  /// After Paused it goes on with the same goal. After Failed or Quit it does nothing.
  Status run() {
    Engine& engine = fast_ && !runtime_.stepping ? *fast_ : *plain_;
    const Status status = driver_ == nullptr ? fabula::run(runtime_, engine) : driver_->drive(runtime_, engine);
#ifndef NDEBUG
    audit();
#endif
    return status;
  }

  struct Evaluation {
    Value value;
    std::optional<Failure> failure;  ///< The game is unharmed by it.
  };
  /// Runs a snippet at once, at rest or at any pause, even inside an Observer's call. No observer sees it, and its
  /// steps don't count. `frame` is the index in Work::frames of the frame that it was compiled for; its registers are
  /// written back.
  Evaluation evaluate(std::shared_ptr<const Snippet> snippet, u32 frame = kNone);
  /// A snippet has assigned something: endings are to be tested again, as after any other change.
  void noteChange() { runtime_.state.work.changed = true; }

  /// While stepping, the plain interpreter runs everything and the observer sees each statement.
  void observe(Observer* observer, bool stepping);
  std::pair<Observer*, bool> observer() const { return {runtime_.observer, runtime_.stepping}; }
  /// `run` returns Paused soon after so many more steps, with frames that either engine can go on from.
  void pauseAfter(u64 steps);
  /// Likewise, until it is set again, but all work counts: turns, built-ins and REA's frames too. 0 is no budget.
  void setBudget(u64 steps);
  void setDriver(Driver* driver) { driver_ = driver; }

  View view() const { return View(runtime_); }
  /// Nothing runs and nothing is queued.
  bool atRest() const;
  bool hasQuit() const { return runtime_.state.quit; }
  Micros now() const { return runtime_.state.now; }
  const std::optional<Failure>& failure() const { return runtime_.state.failure; }
  /// A line or a delay is pending outside the background. Inputs are taken, but `verify` vouches for none of them.
  bool busy() const;
  /// Why the player can't say a sentence now.
  Refusal whyNoSentence() const;
  /// Whether a trigger takes it without an object.
  bool standsAlone(VerbId verb) const;
  /// Why the player can't name this thing now.
  Refusal whyOutOfReach(ThingId thing) const;
  /// Of the choice that `answer` would answer.
  std::span<const Option> options() const;

  /// Copy it for a checkpoint.
  const State& state() const { return runtime_.state; }
  void restore(const State& checkpoint);
  void restore(State&& checkpoint);

  const std::shared_ptr<const Game>& game() const { return game_; }
  const Module& module() const { return runtime_.module; }

 private:
  friend struct Internals;

  void audit();
  Refusal take(const Input& input);
  Refusal clickThing(ThingId thing);
  Refusal clickSprite(std::string_view name);

  std::shared_ptr<const Game> game_;
  Runtime runtime_;
  std::unique_ptr<Engine> plain_, fast_;
  Driver* driver_ = nullptr;
  u64 rests_ = 0;
  bool switchedLanguage_ = false;  ///< So a checkpoint may be of another.
};

}  // namespace fabula
