// Changes that are made from the debugger: how they are noted, written to a play file, and made again from one.

#include <fmt/core.h>

#include <algorithm>

#include "cli/console/file_kinds.hpp"
#include "cli/debugger/session.hpp"

namespace fabula::cli {
namespace {

/// On one line, and without a comment that would hide what is written after it.
std::string asOperand(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  try {
    return std::string(splitLine(text).all.text);
  } catch (const PlayError&) {
    return text;
  }
}

}  // namespace

bool Session::rests() const {
  if (player_.machine().atRest() || machine().hasQuit()) return timeline_->moment() == nullptr;
  return timeline_->moment() == nullptr && !machine().failure() && played_[timeline_->inputs() - 1].runsNothing;
}

Session::Played Session::givenAtRest(const std::string& line) const {
  return {.line = line, .runsNothing = true, .follows = !player_.machine().atRest() && !machine().hasQuit()};
}

void Session::assign(std::string_view text, const debug::Call* call) {
  requireOwnGame();
  const Expression assignment = expressions_.compile(SnippetKind::Assignment, text, call);
  const std::string operand = asOperand(std::string(text.substr(text.starts_with(kOutside) ? kOutside.size() : 0)));
  std::optional<Played> resting = rests() ? std::optional(givenAtRest("set " + operand)) : std::nullopt;
  const std::vector<debug::Call> running = calls();
  // No line of play reaches the variables of code that waits.
  const bool nameable = !assignment.framed || call->frame != kNone;
  expressions_.evaluate(assignment, call, true);
  player_.machine().noteChange();
  if (resting) {
    player_.machine().drain();
    timeline_->prepare();
    if (!nameable) resting->edits.push_back({{.assignment = operand}, false, timeline_->commits() + 1, false});
    return commit(*resting);
  }
  Cue cue{.assignment = operand};
  if (call != nullptr && call->frame != kNone && !text.starts_with(kOutside)) {
    cue.frame = static_cast<u32>(std::ranges::find(running, call->frame, &debug::Call::frame) - running.begin());
  } else if (!running.empty() && running.front().frame != kNone) {
    cue.frame = kNone;
  }
  noteEdit(std::move(cue), nameable);
}

void Session::noteEdit(Cue cue, bool nameable) {
  timeline_->prepare();
  dropLaterInputs();
  timeline_->commit(timeline_->inputs());
  if (machine().failure()) return;  // Nothing runs after it.
  const debug::Moment* moment = timeline_->moment();
  if (moment != nullptr) cue.place = inspector().locationOf(*moment);
  cue.inStart = played_.size() == 1;
  bool ran = false;
  const bool whole = timeline_->review([&](const debug::Moment& earlier) {
    ran = true;
    cue.see(machine(), earlier);
  });
  cue.pass = std::max<u64>(cue.passed, 1);
  const bool placed = nameable && whole && (cue.place.file != kNone || (cue.inStart && !ran));
  // Those of the input file that are still to come stay last.
  std::vector<Edit>& edits = played_.back().edits;
  edits.insert(std::ranges::find_if(edits, [](const Edit& edit) { return !edit.commit; }),
               {std::move(cue), false, timeline_->commits(), placed});
}

bool Session::awaitsCue() const {
  return std::ranges::any_of(played_.back().edits, [](const Edit& edit) { return !edit.commit; });
}

bool Session::countForCues(const debug::Moment& moment) {
  if (timeline_->inputs() != played_.size()) return false;
  bool due = false;
  for (Edit& edit : played_.back().edits) {
    if (edit.commit) continue;
    edit.cue.see(machine(), moment);
    due |= edit.cue.isDue();
  }
  return due && !timeline_->isReplaying();
}

void Session::recountForCues() {
  if (!awaitsCue()) return;
  for (Edit& edit : played_.back().edits) edit.cue.passed = 0;
  timeline_->review([this](const debug::Moment& moment) { countForCues(moment); });
}

bool Session::keepCues() {
  if (timeline_->isReplaying() || timeline_->moment() == nullptr) return false;
  bool kept = false;
  std::vector<Edit>& edits = played_.back().edits;
  for (auto edit = edits.begin(); edit != edits.end(); ++edit) {
    if (edit->commit || !edit->cue.isDue()) continue;
    try {
      player_.keep(edit->cue, timeline_->moment());
    } catch (const PlayError& error) {
      edits.erase(edit);
      throw DebugError(error.what());
    }
    timeline_->prepare();
    timeline_->commit(timeline_->inputs());
    edit->commit = timeline_->commits();
    kept = true;
  }
  return kept;
}

void Session::failIfCueMissed() {
  if (timeline_->isReplaying() || !awaitsCue()) return;
  std::vector<Edit>& edits = played_.back().edits;
  const auto waits = [](const Edit& edit) { return !edit.commit; };
  const std::string why = std::ranges::find_if(edits, waits)->cue.whyMissed(module());
  std::erase_if(edits, waits);
  throw DebugError(why);
}

std::string Session::recording() const {
  requireOwnGame();
  std::string text(kRecordingHeading);
  if (setup_.options.seed != 0) text += fmt::format("seed {}\n", setup_.options.seed);
  const std::span<const Played> past = std::span(played_).first(timeline_->inputs());
  for (const Played& played : past) {
    for (const Edit& edit : played.edits) {
      if (!edit.scripted && edit.commit > timeline_->commits()) continue;
      if (!edit.placed) {
        throw DebugError(fmt::format(
            "a replay would differ: no line names the moment of '{}'. Go back, and make that change at a statement",
            edit.cue.roll ? fmt::format("roll {}", *edit.cue.roll) : "set " + edit.cue.assignment));
      }
      text += edit.cue.written(module()) + '\n';
    }
    const bool defers = &played != &past.back() && (&played)[1].follows && played.runsNothing;
    if (!played.line.empty()) text += (defers ? asOperand(played.line) + " &" : played.line) + '\n';
    if (&played == &past.front() && !setup_.options.language.empty())
      text += "language " + setup_.options.language + '\n';
    text += played.saves;
  }
  return text;
}

}  // namespace fabula::cli
