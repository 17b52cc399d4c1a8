#pragma once

#include "vm/analysis/summary.hpp"
#include "vm/explore/asides.hpp"
#include "vm/explore/position.hpp"
#include "vm/explore/refinements.hpp"
#include "vm/explore/walk_bounds.hpp"

namespace fabula::explore {

enum class Timing : u8 {
  Strict,  ///< The real scheduler, with all that bears on a duration in the position.
  Loose,   ///< What only bears on durations is left out, and every order that it could cause is tried.
};

/// What can matter to an ending, a `never` or an error, and the inputs that can change it.
class Slice {
 public:
  /// What matters for a reason outside the game.
  struct Seeds {
    std::vector<CellId> cells;
    std::vector<FunctionId> functions;  ///< Where they wait.
    std::vector<NodeId> instructions, values;
    std::set<FunctionId> changed;  ///< Their options, remarks and nouns, though nothing here depends on them.
    std::set<CellId> loaded;       ///< The saves that it starts from differ in these.
    bool patched = false;          ///< Those are another game's.
    bool goesBack = false;         ///< Each entity's previous state.
    bool namesDeeds = false;       ///< The nouns of a run that has yet to act, to tell which sentence's doing that is.
    std::vector<CellId> answered;  ///< A save may hold one of the player's answers in these.
    std::vector<i64> answers;      ///< Those that another game tells apart.
    bool anyAnswer = false;        ///< It tells all apart.
  };

  /// Whatever compares one of the `ignored` numbers is taken to come out either way, but in an ending or a `never`.
  Slice(const Program& program, const Summary& summary, const WalkBounds& walkBounds, Timing timing, const Seeds& seeds,
        const Refinements& refinements, const std::set<CellId>& ignored = {});

  const Program& program() const { return program_; }
  const Summary& summary() const { return summary_; }
  bool isLoose() const { return timing_ == Timing::Loose; }

  bool tracks(CellId cell) const { return tracked_[cell.index]; }
  /// Whether it is tracked, and can change.
  bool varies(CellId cell) const { return tracks(cell) && (!summary_[cell].stores.empty() || loaded_.contains(cell)); }
  /// Code that changes whichever thing it is given, as `Drop *` does, is guessed to change only items. The tracer
  /// checks that.
  bool spares(CellKind kind, ThingId thing) const;
  bool isMovedOnlyByName(ThingId thing) const { return !movesUnnamed_ || spares(CellKind::ThingPositions, thing); }
  /// Whether that guess leaves nothing that changes the cell.
  bool takesForScenery(CellId cell) const;
  /// Whether it only talks, for a short while.
  bool talks(FunctionId function) const { return talks_[function.index]; }
  /// Whether this value must be the one that the real game has.
  bool needs(NodeId value) const { return has(value, kValue); }
  /// Whether it matters that this instruction runs.
  bool matters(NodeId instruction) const { return has(instruction, kEffect); }
  bool matters(FunctionId function) const { return matters(summary_.flow().resultOf(function)); }
  bool pauses(NodeId instruction) const { return has(instruction, kPause); }
  /// A branch that decides only how long things take, and is taken both ways.
  bool isFree(NodeId branch) const { return has(branch, kOverPause) && !has(branch, kControl); }
  /// A comparison whose result is needed, and is guessed.
  bool isGuessed(NodeId id) const { return has(id, kGuessed) && needs(id); }
  bool leavesOut(ConditionId ending) const { return leftOut_.contains(ending); }
  bool keepsInControl(CellId cell) const { return inControl_.contains(cell); }
  bool needsPreviousStates() const { return goesBack_; }
  /// Where an ending or a `never` asks for the position of what may be walking, if one does.
  NodeId watchedPosition() const { return watchedPosition_; }
  /// Whether testing the endings and `never`s leaves the game as it is.
  bool hasPureConditions() const { return pureConditions_; }

  /// The options that don't matter.
  const std::vector<Aside>& asides() const { return asides_; }
  /// Null unless the code of one starts there.
  const Aside* asideAt(FunctionId function, u32 pc) const;

  /// Those that can matter, and have no other objects than these, which are sorted.
  std::vector<Move> sentencesAmong(const std::vector<ThingId>& things) const;
  /// Of a sentence, after which a pause can matter: a trigger takes the start, and another may take the rest.
  struct Start {
    Move move;
    bool onlyInReach = true;  ///< That other is a fallback, which needs both objects in reach at once.
  };
  const std::vector<Start>& starts() const { return starts_; }
  /// The clicks and keys that can matter.
  const std::vector<Move>& inputsOf(std::size_t scene) const { return sceneInputs_[scene]; }
  const std::vector<Move>& buttons() const { return buttons_; }

 private:
  /// A function's marks are on its Result.
  enum Mark : u8 { kValue = 1, kEffect = 2, kControl = 4, kPause = 8, kOverPause = 16, kGuessed = 32 };

  struct Pattern {
    VerbId verb;
    std::vector<ThingId> objects;  ///< None for any.
    Location location;
  };

  bool has(NodeId id, Mark mark) const { return (marks_[id.index] & mark) != 0; }
  void add(NodeId id, Mark mark);
  void track(CellId cell);
  void ignore(const std::set<CellId>& numbers);
  void seed();
  void propagate();
  void followValue(NodeId id);
  void followEffect(NodeId id);
  void followPause(NodeId id);

  void reviewAsides();
  void findStutters(const WalkBounds& walkBounds);
  bool isIdle(TriggerRef trigger) const;
  void listSentences();
  void addPattern(Pattern pattern);
  void addLonger(TriggerRef ref, std::span<const TriggerRef> namesakes, std::span<const TriggerRef> fallbacks);
  void listSceneInputs();
  void listButtons();

  const Program& program_;
  const Summary& summary_;
  Timing timing_;
  std::set<std::pair<CellKind, bool>> changing_;
  std::set<CellId> loaded_, inControl_;
  std::set<FunctionId> changed_;
  std::set<ConditionId> leftOut_;
  bool goesBack_;
  bool pureConditions_ = true, movesUnnamed_ = false;
  NodeId watchedPosition_;
  std::vector<u8> marks_;
  std::vector<bool> tracked_;
  std::vector<std::pair<NodeId, Mark>> pending_;
  std::vector<bool> stutters_;  ///< For each function: whether a click on the floor and a wait can do all that it does.
  std::vector<bool> talks_;     ///< Likewise: whether it moves nothing either.
  std::vector<Aside> asides_;
  std::vector<Pattern> patterns_;
  std::vector<Start> starts_;
  std::vector<Move> buttons_;
  std::vector<std::vector<Move>> sceneInputs_;
};

/// The function and all that it may enter.
std::vector<FunctionId> withCallees(const Summary& summary, FunctionId function);
/// The nodes of its instructions.
std::vector<NodeId> instructionsOf(const Summary& summary, FunctionId function);
/// Whether a register keeps one of the values that `isAsked` about across an instruction that `comesBetween`.
bool isKeptAcross(const Summary& summary, const std::function<bool(NodeId)>& isAsked,
                  const std::function<bool(NodeId)>& comesBetween);
bool isWalk(const Summary& summary, NodeId instruction);
/// Whether it is a walk of the thing that it is given, or may interrupt one.
bool movesFirstOperand(const Summary& summary, NodeId instruction);
/// Whether the sprite or one of its hotspots has this name.
bool answersTo(const Sprite& sprite, std::string_view click);

/// How much of the time to settle a stutter may take. The rest is for what the background starts meanwhile.
inline constexpr Micros kLongestStutter = 150'000'000;

}  // namespace fabula::explore
