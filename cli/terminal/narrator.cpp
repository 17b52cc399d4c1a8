#include "cli/terminal/narrator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/play/player.hpp"
#include "cli/play/surroundings.hpp"
#include "cli/terminal/phrases.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

constexpr std::size_t kWidest = 100;
constexpr std::size_t kLongestHeading = 48;

/// What only a picture would show, and what the narrator tells in its own words.
constexpr std::array<std::string_view, 12> kStageDirections = {
    "walkToPos",   "walkToObj",    "setPosition",     "setDirection", "setState",       "setRoom",
    "setLocation", "inventoryAdd", "inventoryRemove", "setPlayer",    "setDescription", "quit"};

std::string title(std::string_view name) {
  std::string text = spokenName(name);
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::vector<ThingId> without(std::vector<ThingId> things, const std::vector<ThingId>& sorted) {
  std::erase_if(things, [&](ThingId thing) { return std::ranges::binary_search(sorted, thing); });
  return things;
}

}  // namespace

const Machine& Narrator::machine() const { return player_->machine(); }

std::size_t Narrator::width() const { return std::min(out_.width() - 1, kWidest); }

void Narrator::tell(std::string_view text, std::size_t indent) {
  out_.line(wrapped(text, width(), 0, indent));
  told_ = true;
  afterGap_ = text.empty();
}

void Narrator::aside(std::string_view text) {
  out_.line(out_.paint(wrapped(text, width()), Style::Faint));
  told_ = true;
  afterGap_ = false;
}

void Narrator::gap() {
  if (!afterGap_) out_.line();
  afterGap_ = true;
}

bool Narrator::goesWithoutSaying(const Effect& effect) const {
  if (std::ranges::find(kStageDirections, effect.name) != kStageDirections.end()) return true;
  if (machine().module().rooms.empty()) return false;
  if (effect.name == "show" || effect.name == "hide") {
    return !effect.arguments.empty() && machine().game()->program().things.contains(effect.arguments[0].text);
  }
  return effect.name == "state" || effect.name == "WalkTo";
}

void Narrator::effect(const Effect& effect) {
  const EffectKind kind = kindOf(effect);
  asked_ = asked_ || kind == EffectKind::Options;
  if (kind == EffectKind::Options || (kind >= EffectKind::State && !everything_ && goesWithoutSaying(effect))) return;
  // What a game logs first is its title or prologue, which belongs above the first room.
  if (!opening_ || kind == EffectKind::Line) headRoom();
  if (kind == EffectKind::Line) {
    speak(effect);
  } else if (kind == EffectKind::Ending) {
    announce(effect.arguments[0].text);
  } else if (kind == EffectKind::Log || kind == EffectKind::Value) {
    tell(textOf(effect));
  } else if (effect.name == "playSound" && effect.arguments.size() == 1 && !everything_) {
    aside(fmt::format("* {} *", spokenName(effect.arguments[0].text)));
  } else {
    aside(textOf(effect));
  }
}

void Narrator::describe(Micros, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) tell(line, 2);
}

void Narrator::speak(const Effect& effect) {
  const std::string speaker = toText(effect.arguments[0]), name(shortName(speaker));
  const ThingId player = machine().view().player();
  const bool own = player && machine().module().things[player].name == speaker;
  out_.write(out_.paint(name + ":", own ? Style::Green : Style::Yellow) + " ");
  out_.line(wrapped(toText(effect.arguments[1]), width(), countCodePoints(name) + 2, 2));
  told_ = true;
  afterGap_ = false;
}

void Narrator::announce(const std::string& ending) {
  const auto& conditions = machine().module().conditions;
  const bool final = std::ranges::any_of(conditions, [&](const Condition& condition) {
    return condition.name == ending && condition.kind == Condition::Kind::FinalEnding;
  });
  gap();
  out_.line(
      out_.paint(fmt::format("*** {}: {} ***", final ? "The end" : "An ending", spokenName(ending)), Style::Bold));
  aside(final ? "Type 'quit' to leave, or 'undo' to take back your last move." : "You may play on, or type 'quit'.");
}

void Narrator::headRoom() {
  const RoomId id = machine().view().room();
  if (!id || std::exchange(headed_, id) == id) return;
  listed_ = {};
  const Room& room = machine().module().rooms[id];
  std::string text(machine().view().description(id));
  if (text == room.name) text.clear();
  const bool brief = !text.empty() && countCodePoints(text) <= kLongestHeading;
  gap();
  out_.line(out_.paint(brief ? text : title(room.name), Style::Bold));
  told_ = true;
  afterGap_ = false;
  if (!brief && !text.empty()) tell(text);
}

void Narrator::table(std::string_view title, const std::vector<ThingId>& things) {
  if (things.empty()) return;
  aside(title);
  const auto nameOf = [&](ThingId id) { return shortName(machine().module().things[id].name); };
  std::size_t column = 0;
  for (const ThingId id : things) column = std::max(column, countCodePoints(nameOf(id)) + 4);
  for (const ThingId id : things) {
    const std::string_view name = nameOf(id);
    const std::string text = machine().view().description(id);
    out_.write("  " + out_.paint(name, Style::Cyan));
    if (!text.empty() && text != name) {
      out_.write(std::string(column - 2 - countCodePoints(name), ' '));
      out_.write(wrapped(text, width(), column, column));
    }
    out_.line();
  }
}

void Narrator::tellInventoryChanges() {
  const std::vector<ThingId> before = std::exchange(carried_, machine().view().inventory());
  const auto& things = machine().module().things;
  const ThingId player = machine().view().player();
  if (const ThingId former = std::exchange(played_, player); former && former != player) {
    aside(fmt::format("You are now {}.", things[player].name));
    listed_ = {};
    return table("You carry:", carried_);
  }
  for (const ThingId id : without(before, carried_)) aside(fmt::format("You no longer have: {}", things[id].name));
  for (const ThingId id : without(carried_, before)) aside(fmt::format("You now have: {}", labelOf(machine(), id)));
}

void Narrator::tellPlace() {
  const RoomId room = machine().view().room();
  const std::vector<ThingId> before = std::exchange(here_, thingsHere(machine()));
  if (std::exchange(listed_, room) != room) {
    std::vector<ThingId> exits = here_;
    std::erase_if(exits, [&](ThingId id) { return !machine().module().things[id].exit; });
    table("You see:", without(here_, exits));
    table("Exits:", exits);
  } else {
    table("You notice:", without(here_, before));
  }
  const std::vector<std::string> scene = std::exchange(scene_, describeScene(machine()));
  for (const std::string& line : scene_) {
    if (std::ranges::find(scene, line) == scene.end()) tell(line, 2);
  }
}

bool Narrator::endTurn() {
  opening_ = false;
  if (!machine().view().over()) {
    tellInventoryChanges();
    headRoom();
    tellPlace();
    if (std::exchange(asked_, false)) options();
    if (machine().options().empty() && machine().view().asks() && told_) aside("Type a number to answer.");
  }
  afterGap_ = false;
  return std::exchange(told_, false);
}

void Narrator::look() {
  headed_ = listed_ = {};
  scene_.clear();
  carried_ = machine().view().inventory();
  played_ = machine().view().player();
  afterGap_ = true;
  headRoom();
  tellPlace();
  if (machine().module().rooms.empty()) describe(0, describeCast(machine()));
  asked_ = true;
}

void Narrator::inventory() {
  const std::vector<ThingId> things = machine().view().inventory();
  if (things.empty()) tell("You carry nothing.");
  table("You carry:", things);
}

void Narrator::options() {
  int number = 0;
  for (const Option& option : machine().options()) {
    out_.line(fmt::format("{} {}", out_.paint(fmt::format("{:3}.", ++number), Style::Cyan),
                          wrapped(option.text, width(), 5, 5)));
    told_ = true;
  }
}

}  // namespace fabula::cli
