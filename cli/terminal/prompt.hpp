#pragma once

#include <deque>

#include "cli/play/player.hpp"
#include "cli/terminal/line_editor.hpp"
#include "cli/terminal/narrator.hpp"

namespace fabula::cli {

/// What may follow these words of a play command, or start one: for completion.
std::vector<std::string> playCompletions(Player& player, std::string_view before);

/// Plays a game with someone at a terminal. A refusal doesn't end it.
class Prompt {
 public:
  /// `narrator` is the player's audience; without one, the trace speaks for itself.
  Prompt(Player& player, Narrator* narrator, Console& console);

  /// The game has started. Gives Done or Quit when the player leaves, or else the runtime error.
  Outcome run();

 private:
  Outcome turn(const std::string& text);
  /// `help`, `quit` and the other commands of one word. Nothing if it is none of them.
  std::optional<Outcome> shortCommand(const std::string& word);
  Outcome choose(const PlayLine& line);
  Outcome guess(const PlayLine& line);
  Outcome move(const std::string& command, std::string_view ifNothingShows = {});
  void undo();
  void help();
  void remark(std::string_view text);
  Output& screen() { return narrator_ != nullptr ? console_.out : console_.err; }

  Player& player_;
  Narrator* narrator_;
  Console& console_;
  LineEditor editor_;
  /// The game before each of the latest moves.
  std::deque<State> past_;
  std::shared_ptr<const Game> gameOfPast_;
};

}  // namespace fabula::cli
