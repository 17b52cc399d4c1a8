#pragma once

#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {

/// The variables, `once` marks and items of a game as numbered cells, and the code that changes each.
class Cells {
 public:
  explicit Cells(const Linter& linter);

  u32 ofItem(u32 thing) const { return firstItem_ + thing; }
  ThingId itemOf(u32 cell) const { return ThingId(cell - firstItem_); }
  bool isItem(u32 cell) const { return cell >= firstItem_; }
  /// The scripts with a sentence that leads to a change.
  const std::vector<u32>& playedWriters(u32 cell) const { return played_[cell]; }
  /// The functions that may change it without a sentence.
  const std::vector<u32>& otherWriters(u32 cell) const { return others_[cell]; }
  /// Null for a function that is no script.
  const Script* scriptOf(u32 function) const { return scripts_[function]; }

 private:
  u32 firstItem_;
  std::vector<const Script*> scripts_;
  Edges played_, others_;
};

/// Plays adventure scripts with chance answers, to find a Loop that goes round with no option on offer and nothing to
/// wait for. It knows the cells and nothing else: it takes every script to be in the player's reach, and gives the
/// benefit of any other doubt. Its chance is seeded, and its steps are in proportion to the script.
class Rehearsal {
 public:
  /// The Choose that was left empty, by its Loop.
  using Hangs = std::map<Span, Span>;

  Rehearsal(const Linter& linter, const Cells& cells, Hangs& hangs);

  /// From the loop's start, with nothing known of the variables.
  void tryLoop(FunctionId script, ir::StmtId loop);
  /// From the game's start: again and again, among the scripts that change what it tests.
  void tryScript(const Script& script);

 private:
  using Known = std::optional<double>;
  /// Stop ends the whole play.
  enum class Outcome : u8 { Completes, Breaks, Returns, Stop };

  void restart(bool blind);
  bool spend() { return stepsLeft_ > 0 && --stepsLeft_ > 0; }
  u32 below(std::size_t count) { return static_cast<u32>(chance_() % count); }
  const ir::Body& bodyOf(FunctionId id) const { return linter_.program.bodies[id]; }

  Known numberOf(const Value& value);
  Known read(u32 cell);
  void write(u32 cell, Known value);
  Known evaluate(const ir::Body& body, ir::ExprId id);
  Known evaluateChain(const ir::Body& body, const ir::Expr& chain);
  Known test(const ir::Body& body, ir::ExprId condition);
  Known test(FunctionId function);
  bool hasEnded();

  bool play(const Script& script);
  Outcome run(FunctionId script);
  Outcome perform(const ir::Body& body, ir::StmtId id);
  Outcome sequence(const ir::Body& body, const ir::Stmt& stmt);
  Outcome effect(const ir::Body& body, const ir::Expr& call);
  Outcome branch(const ir::Body& body, const ir::Stmt& stmt);
  Outcome fork(const ir::Body& body, const ir::Stmt& stmt);
  Outcome choose(const ir::Body& body, const ir::Stmt& stmt);
  Outcome loop(const ir::Body& body, const ir::Stmt& stmt);

  const Linter& linter_;
  const Cells& cells_;
  Hangs& hangs_;
  std::vector<bool> quitters_;  ///< By function.
  std::vector<FunctionId> finalEndings_;
  std::map<std::string, double> texts_;
  std::mt19937 chance_;
  u64 stepsLeft_ = 0;

  std::set<u32> tested_;   ///< The cells that conditions have read.
  std::vector<u32> cast_;  ///< Scripts that change those.
  bool testing_ = false;

  // Of one play.
  bool blind_ = false;
  bool mayReturn_ = true;  ///< Nothing has been hidden or moved, so the player can say the same again.
  std::map<u32, Known> written_;
  std::vector<u32> running_;
  std::vector<ThingId> nouns_;
  u64 waits_ = 0;    ///< A doubt counts as one.
  u64 changes_ = 0;  ///< To what is tested.
  Span emptyChoice_;
};

}  // namespace fabula::linting
