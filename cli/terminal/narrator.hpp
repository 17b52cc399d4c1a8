#pragma once

#include <string>
#include <vector>

#include "cli/play/trace.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::cli {

class Player;

/// Tells a game's effects as a story: lines are wrapped, and rooms, finds and choices are shown as a player needs them.
class Narrator final : public Audience {
 public:
  /// With `everything`, no effect of the text trace is left out.
  Narrator(Output& out, bool everything) : out_(out), everything_(everything) {}
  /// Before the game starts. The player outlives every call that follows.
  void follow(const Player& player) { player_ = &player; }

  void effect(const Effect& effect) override;
  void describe(Micros time, const std::vector<std::string>& lines) override;

  /// Tells what has changed around the player, and what is asked. False if the whole turn had nothing to tell.
  bool endTurn();
  /// Tells all of it afresh, as if the player had only just come.
  void look();
  void inventory();
  void options();

 private:
  const Machine& machine() const;
  bool goesWithoutSaying(const Effect& effect) const;
  void tell(std::string_view text, std::size_t indent = 0);
  void aside(std::string_view text);
  void gap();
  void speak(const Effect& effect);
  void announce(const std::string& ending);
  void headRoom();
  void table(std::string_view title, const std::vector<ThingId>& things);
  void tellInventoryChanges();
  void tellPlace();
  std::size_t width() const;

  Output& out_;
  bool everything_;
  const Player* player_ = nullptr;
  bool told_ = false;  ///< In this turn.
  bool afterGap_ = true;
  bool opening_ = true;
  bool asked_ = false;
  /// What the player last saw.
  RoomId headed_, listed_;
  std::vector<ThingId> here_, carried_;
  ThingId played_;
  std::vector<std::string> scene_;
};

}  // namespace fabula::cli
