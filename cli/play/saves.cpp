#include <fmt/core.h>

#include "cli/console/destinations.hpp"
#include "cli/play/player.hpp"
#include "compiler/source/files.hpp"
#include "vm/save/save.hpp"

namespace fabula::cli {
namespace {

constexpr u64 kMaxSaveBytes = u64{2} << 30;
constexpr std::size_t kMostHazards = 100;
constexpr u32 kWholeLine = kNone / 2;

Outcome refusal(std::string message) {
  return {Outcome::Kind::Refused, {.message = std::move(message), .end = kWholeLine}};
}

/// A line for each, with its place in the new game if it has one.
std::string listHazards(const Module& module, const std::vector<Hazard>& hazards, bool remedies) {
  std::string text;
  for (const Hazard& hazard : std::span(hazards).first(std::min(hazards.size(), kMostHazards))) {
    const bool placed = !hazard.inOld && hazard.location.file != kNone;
    text += fmt::format("\n  {}{}{}", placed ? describe(module, hazard.location) + ": " : "", hazard.message,
                        remedies ? ": " + hazard.remedy : "");
  }
  return hazards.size() > kMostHazards ? fmt::format("{}\n  and {} more", text, hazards.size() - kMostHazards) : text;
}

}  // namespace

std::string readSaveFile(const std::string& path) {
  std::string failure;
  std::optional<std::string> bytes = readFile(path, failure, kMaxSaveBytes);
  if (!bytes) wrongCall(failure);
  return std::move(*bytes);
}

void Player::save(Piece file) {
  if (files == nullptr) refuse(file, "there is nowhere to save the game from here");
  try {
    files->write(nameIn(file), FileKind::Save, saveGame(*machine_));
  } catch (const ScriptError& error) {
    refuse(file, fmt::format("can't save: {}", error.what()));
  } catch (const WriteError& error) {
    throw PlayError({.message = error.what(), .begin = file.at, .end = file.end(), .unwritable = !error.refused});
  }
}

Outcome Player::loadBytes(std::string_view bytes, const std::string& name) {
  LoadOutcome outcome;
  try {
    outcome = loadGame(*machine_, bytes, patching.anyway);
  } catch (const std::runtime_error& error) {
    return refusal(fmt::format("{}: {}", name, error.what()));
  }
  const std::string list = listHazards(machine_->module(), outcome.hazards, outcome.loaded);
  if (!outcome.loaded) {
    return refusal(
        fmt::format("{} doesn't fit the scripts as they are now:{}\nDeclare renames in fabula.json, or go on "
                    "without these with --load-anyway",
                    name, list));
  }
  if (!list.empty() && patching.tell)
    patching.tell(fmt::format("fabula: warning: {} was loaded, but not whole:{}", name, list));
  machine_->drain();
  return resume();
}

Outcome Player::startFrom(const std::string& save) { return loadBytes(readSaveFile(save), save); }

Outcome Player::load(Piece file) {
  std::string failure;
  const std::optional<std::string> bytes = readFile(nameIn(file), failure, kMaxSaveBytes);
  if (!bytes) refuse(file, failure);
  return loadBytes(*bytes, nameIn(file));
}

Outcome Player::reload() {
  if (!patching.rebuild) return refusal("there is nothing to reload the game from here");
  if (const Refusal why = whyNoSave(*machine_)) return refusal("can't reload: " + *why);
  stale_ = true;
  std::shared_ptr<const Game> game = patching.rebuild();
  if (!game) {
    patching.tell("fabula: the game goes on with its old code");
    return {};
  }
  const std::string bytes = saveGame(*machine_);
  std::unique_ptr<Machine> oldMachine = std::move(machine_);
  std::unique_ptr<Indexes> oldIndexes = std::move(indexes_);
  replaceGame(std::move(game));
  machine_->observe(oldMachine->observer().first, oldMachine->observer().second);
  Outcome outcome = loadBytes(bytes, "the running game");
  stale_ = outcome.kind == Outcome::Kind::Refused;
  if (!stale_) return outcome;
  indexes_ = std::move(oldIndexes);
  machine_ = std::move(oldMachine);
  patching.tell(fmt::format("fabula: error: {}\nfabula: the game goes on with its old code", outcome.mistake.message));
  return {};
}

Outcome Player::reloadIfChanged() {
  if (!patching.changed || !patching.changed()) return {};
  Outcome outcome = reload();
  if (outcome.done() && !stale_) patching.tell("fabula: reloaded");
  return outcome;
}

}  // namespace fabula::cli
