#pragma once

#include "cli/play/player.hpp"
#include "vm/debug/inspect.hpp"

namespace fabula::cli {

/// A command or an expression that can't be carried out. The debugger says so, and goes on.
struct DebugError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Before an expression: its names aren't the frame's.
inline constexpr std::string_view kOutside = "::";

/// Text that has been compiled for one frame, or for none.
struct Expression {
  std::shared_ptr<const Snippet> snippet;
  bool framed = false;
  bool changesGame = false;  ///< It may: it calls something.
};

/// Compiles and evaluates in the language of a frame. Throws DebugError.
class Expressions {
 public:
  explicit Expressions(Player& player) : player_(player) {}

  /// Where the frame's language can't read it, or it starts with kOutside, it is read as in a play file.
  Expression compile(SnippetKind kind, std::string_view text, const debug::Call* call) const;
  /// Leaves the game as it was, unless it is to `keep` what it does.
  Value evaluate(const Expression& expression, const debug::Call* call, bool keep = false);
  bool isEvaluating() const { return evaluating_; }

 private:
  Player& player_;
  bool evaluating_ = false;
};

/// For a file of a module that has no text.
std::string whyNoSource(const ModuleFile& file);

}  // namespace fabula::cli
