#pragma once

#include <deque>
#include <unordered_map>

#include "vm/explore/answers.hpp"
#include "vm/explore/patrols.hpp"
#include "vm/explore/study.hpp"
#include "vm/explore/tracer.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::explore {

struct StepperOptions {
  Timing timing = Timing::Loose;
  /// Keeps rules small at the price of more controls: cuts long steps, and tests options late.
  bool factored = false;
  bool forgets = false;  ///< See Scratch.
  bool spots = false;    ///< See Spotlight.
  Lanes::Scope lanes = Lanes::Scope::Nothing;
  double counterRoom = 1;  ///< See Counters.
  u32 mostValues = 1024;
  u32 mostControls = kNone;
  std::set<CellId> ignored;  ///< See Slice.
};

/// Makes steps on the real VM, and numbers the controls that they lead to. A step is an input or a clock's strike, with
/// all that follows before time can pass.
class Stepper {
 public:
  struct Result {
    Facts reads;                              ///< In the order of their reading.
    std::vector<std::vector<Outcome>> rolls;  ///< For each way that the draws can fall.
    std::optional<Fact> needed;               ///< The move can't be made, for lack of only this.
  };

  /// Throws Stop if the game is unsuited to the timing.
  Stepper(const Study& study, const StepperOptions& options, Refinements& refinements, Budget& budget);

  const Study& study() const { return study_; }
  Budget& budget() const { return budget_; }
  const Slice& slice() const { return slice_; }
  const InvisibleCode& invisible() const { return invisible_; }
  const TellingRolls& rolls() const { return rolls_; }
  const Menus& menus() const { return menus_; }
  const Lanes& lanes() const { return lanes_; }
  const Variables& variables() const { return variables_; }
  Encoder& encoder() { return encoder_; }
  bool isLoose() const { return slice_.isLoose(); }
  u32 controlCount() const { return static_cast<u32>(controls_.size()); }
  const Control& control(u32 id) const { return controls_[id].control; }
  /// The first game that was found there, where play can go on. Its variables are of no account.
  const State& exampleOf(u32 control) const { return *controls_[control].state; }
  const std::vector<Pending>& pendingAt(u32 control) const { return controls_[control].pending; }
  const ClockChange& change(u32 id) const { return *changes_[id]; }

  /// The player's that may be possible, depending on the variables.
  std::vector<Move> inputsIn(u32 control);
  /// Those seen in lanes so far, in that order.
  const std::vector<ClockId>& laneClocks() const { return laneClocks_; }
  Move strikeOf(ClockId clock) const;
  Move optionAt(FunctionId script, u32 pc) const;
  /// Throws Stop and Restart.
  Result play(u32 control, std::span<const u32> values, const Move& move);

  /// For a control that is really reached. Throws Restart if the search has forgotten too much on the way.
  void confirm(u32 control);
  /// Where a game stops that may never settle.
  u32 unsettled();
  /// Under strict timing: a place where it could matter that the player can act at any moment, and anywhere.
  const std::optional<Location>& skippedMoments() const { return skippedMoments_; }

  /// The controls that stand for a real game with these values. There may be several.
  std::vector<u32> controlsFor(const Runtime& runtime, const Shape& shape, std::span<const u32> values);

  /// For bringing in games from elsewhere: the machine, at a control with these values.
  Machine& machineAt(u32 control, std::span<const u32> values);
  /// Of the game that has been put there. Throws Undecided and Restart.
  std::vector<u32> valuesInMachine();
  /// The rest of that game.
  std::string shapeOfMachine() { return encoder_.encode(runtime_, false).bytes; }
  /// Makes that game a control, from which it goes on as after a load. Any part of its timers' time may be gone.
  u32 adoptMachine(std::vector<u32> values);

 private:
  /// The first game that was found to be at a control.
  struct Known {
    Control control;
    std::unique_ptr<const State> state;
    std::vector<u32> values;  ///< Those that the state has.
    std::vector<Pending> pending;
    Carry carry;
  };

  bool isPossible(const Known& known, std::span<const u32> values, const Move& move);
  bool isInReach(const Known& known, std::span<const u32> values, ThingId thing);
  void addSentencesAndClicks(const State& state, std::vector<Move>& moves);

  std::optional<Outcome> step(u32 control, std::span<const u32> values, const Move& move);
  bool load(const Known& known, std::span<const u32> values);
  bool give(const Move& move, std::vector<Pending>& pending);
  bool strike(ClockId clock, std::vector<Pending>& pending);
  bool choose(i64 option);
  const Aside* asideOf(TaskId choice) const;
  void checkAsides() const;
  bool mayOffer(u32 control, std::span<const u32> values, std::string_view options);
  bool runWhileBusy();
  bool hasStuttered(const State& before, ScriptId walking) const;
  void noteLaneClocks(const Shape& shape);
  void checkCounters() const;
  void forgetWhatIsSpent();
  void testWhatMayNeverBeChosen();
  ClockChange changeOf(const Move& move, const std::vector<Pending>& before, const Shape& shape) const;
  ClockChange::Start startOf(const Pending& pending, bool fresh, ClockChange& change) const;
  void noteSkippedMoments(const Known& from, const Move& move, const std::vector<Pending>& before);
  u32 number(Shape shape, std::vector<u32> values);
  u32 number(ClockChange change);
  u32 stopAt(Control control);

  const Study& study_;
  StepperOptions options_;
  Refinements& refinements_;
  Budget& budget_;
  Account memory_;
  Slice slice_;
  Sequels sequels_;
  Patrols patrols_;
  InvisibleCode invisible_;
  Lanes lanes_;
  Counters counters_;
  Answers answers_;
  TellingRolls rolls_;
  Host nobody_;
  Machine machine_;
  Runtime& runtime_;
  Keys keys_;
  Variables variables_;
  Menus menus_;
  Encoder encoder_;
  Tracer tracer_;
  std::deque<Known> controls_;
  std::unordered_map<std::string, u32> numbers_;
  std::unordered_multimap<std::string, u32> byShape_;
  std::map<ClockChange, u32> changeNumbers_;
  std::vector<const ClockChange*> changes_;
  std::vector<ClockId> laneClocks_;
  std::optional<Location> skippedMoments_;
  std::optional<Fact> needed_;
};

/// Gives the input that a move stands for, but for a click on the floor. False if it is refused.
bool giveInput(Machine& machine, const Move& move);
TaskId walkOfPlayer(const Runtime& runtime);
/// Whether a host lets such an input through now. An answer that is waited for always goes through; the rest only while
/// at most walks are pending outside the background, and those outside any Cutscene.
bool mayGive(const Machine& machine, Move::Kind input);
/// Whether it lets any through.
bool mayAct(const Machine& machine);
/// About as much as a copy takes.
u64 bytesOf(const State& state);
/// How long it is until this can strike.
Micros timeLeft(const Runtime& runtime, const Pending& pending);

}  // namespace fabula::explore
