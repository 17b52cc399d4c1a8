#include "cli/debugger/session.hpp"

#include <fmt/core.h>

namespace fabula::cli {
namespace {

using Halt = debug::Timeline::Halt;

[[noreturn]] void failWith(const PlayMistake& mistake) {
  throw DebugError(mistake.message + (mistake.suggestion.empty() ? "" : "; " + mistake.suggestion));
}

/// The keyword that a line starts with, unless it may be a sentence.
std::optional<Keyword> keywordOf(Player& player, const std::string& line) {
  try {
    const std::vector<Piece> words = splitLine(line).words;
    const KeywordInfo* keyword = words.empty() ? nullptr : findKeyword(words[0].text);
    if (keyword == nullptr || (words.size() > 1 && player.verbs().has(words[0].text))) return std::nullopt;
    return keyword->keyword;
  } catch (const PlayError& error) {
    failWith(error.mistake);
  }
}

Session::Setup completed(Session::Setup setup) {
  if (!setup.replay) return setup;
  setup.options = setup.replay->options();  // With every effect, since the record counts those that its host heard.
  setup.game = setup.replay->nextGame();
  if (!setup.game) throw DebugError("the record is damaged: it has no game");
  return setup;
}

}  // namespace

Session::Session(Setup setup, Audience& audience, Destinations& files)
    : setup_(completed(std::move(setup))),
      player_(setup_.game, setup_.options, audience),
      expressions_(player_),
      breakpoints_(player_, expressions_),
      timeline_(std::make_unique<debug::Timeline>(player_.machine())) {
  player_.patching = setup_.patching;
  player_.holdsRuns = true;
  player_.isEcho = [this] { return proofreading_ || timeline_->isReplaying() || expressions_.isEvaluating(); };
  player_.files = &files;
  Played start;
  if (setup_.replay) {
    setup_.replay->playback.follow(player_.machine());
    setup_.replay->admit();
    commit(start);
    return;
  }
  if (setup_.input) {
    files.protect(setup_.input->name());
    Head head = readHead(*setup_.input, module());
    for (Cue& cue : head.cues) start.edits.push_back({std::move(cue), true});
    if (!head.settles) start.line = "start &";
  }
  player_.start(setup_.world);
  if (!start.line.empty()) player_.machine().drain();
  for (Edit& edit : start.edits) {
    if (!edit.cue.isDue()) continue;
    player_.keep(edit.cue, nullptr);
    edit.commit = 0;
  }
  commit(std::move(start));
}

void Session::begin(const debug::Moment* moment, u64 tick) {
  // Backwards, a change whose cause lies before the stretch just searched is the reason for the stop to come.
  if (rewinding_ && hit_) {
    hit_->tick = ~u64{0};
  } else {
    hit_.reset();
  }
  if (!ignoresBreakpoints_) breakpoints_.begin(moment, tick);
}

std::optional<u64> Session::judge(const debug::Moment* moment, u64 tick) {
  const bool cued = moment != nullptr && !rewinding_ && countForCues(*moment);
  stopsForCueAlone_ = false;
  if (!ignoresBreakpoints_) {
    if (std::optional<Breakpoints::Hit> hit = breakpoints_.hit(moment, tick, rewinding_ || timeline_->isReplaying())) {
      const u64 cause = hit->tick;
      if (!hit_ || cause >= hit_->tick) hit_ = std::move(hit);
      return cause;
    }
  }
  if (moment != nullptr && stride_ && stride_->endsAt(*moment)) return tick;
  stopsForCueAlone_ = cued;
  return cued ? std::optional(tick) : std::nullopt;
}

void Session::dropLaterInputs() {
  const auto undoEdits = [&](Played& played) {
    for (Edit& edit : played.edits) {
      if (edit.commit > timeline_->commits()) edit.commit.reset();
    }
    std::erase_if(played.edits, [](const Edit& edit) { return !edit.commit && !edit.scripted; });
  };
  for (; played_.size() > timeline_->inputs(); played_.pop_back()) {
    undoEdits(played_.back());
    if (played_.back().number != 0) unplayed_.push_front(std::move(played_.back()));
  }
  if (!played_.empty()) undoEdits(played_.back());
}

void Session::commit(Played played) {
  dropLaterInputs();
  for (Edit& edit : played.edits) edit.cue.passed = 0;
  played_.push_back(std::move(played));
  timeline_->commit(played_.size());
}

void Session::give(Played played, bool loads) {
  timeline_->prepare();
  const Outcome outcome = player_.execute(played.line);
  if (loads && outcome.kind != Outcome::Kind::Refused) timeline_->leaveMoment();
  if (outcome.kind != Outcome::Kind::Refused) return commit(std::move(played));
  dropLaterInputs();
  timeline_->commit(timeline_->inputs());
  typed_.clear();
  stride_.reset();
  failWith(outcome.mistake);
}

/// The input file's next command, with the cues before it. Its number is 0 at the file's end.
Session::Played Session::readNext() {
  Played next;
  while (setup_.input && setup_.input->next()) {
    const PlayLine line = splitLine(setup_.input->line());
    if (line.words.empty()) continue;
    std::optional<Cue> cue = cueIn(line, module());
    if (!cue || cue->inStart) return {setup_.input->line(), setup_.input->number(), std::move(next.edits)};
    next.edits.push_back({std::move(*cue), true});
  }
  if (!next.edits.empty()) throw DebugError("a command must follow a line with '@'");
  return next;
}

bool Session::giveNext() {
  if (!typed_.empty()) {
    const std::string line = std::move(typed_.front());
    typed_.pop_front();
    // What the file played in the future that this drops was meant for another course of events.
    played_.resize(timeline_->inputs());
    give({line});
    return true;
  }
  u32 number = 0;
  try {
    if (unplayed_.empty()) {
      if (Played next = readNext(); next.number != 0) unplayed_.push_back(std::move(next));
    }
    if (!unplayed_.empty()) {
      Played next = std::move(unplayed_.front());
      unplayed_.pop_front();
      number = next.number;
      if (keywordOf(player_, next.line) == Keyword::Reload)
        throw DebugError("type 'reload' at the debugger's own prompt");
      give(std::move(next));
      return true;
    }
  } catch (const std::runtime_error& error) {
    throw DebugError(
        fmt::format("{}:{}: {}", setup_.input->name(), number != 0 ? number : setup_.input->number(), error.what()));
  }
  const std::optional<Micros> time = stride_ ? stride_->timeToGoOn() : std::nullopt;
  if (time) give({fmt::format("wait {}ms", formatReal(static_cast<double>(*time) / 1000))});
  return time.has_value();
}

std::optional<Stop> Session::followRecord() {
  Replay& replay = *setup_.replay;
  const Replay::Supply supply = replay.await(setup_.interrupted);
  if (supply == Replay::Supply::Interrupted) return Stop{Stop::Kind::Pause};
  if (supply == Replay::Supply::Ended) return Stop{Stop::Kind::EndOfRecord};
  if (std::shared_ptr<const Game> game = replay.nextGame()) {
    changeMachine([&] {
      player_.replaceGame(std::move(game));
      replay.playback.follow(player_.machine());
      replay.admit();
    });
    for (const std::string& lost : breakpoints_.resolveAgain()) setup_.patching.tell(lost);
    return std::nullopt;
  }
  timeline_->prepare();
  if (replay.loadsNext()) timeline_->leaveMoment();
  replay.admit();
  timeline_->commit(played_.size());
  replay.playback.tape.forget(timeline_->oldest().work.outside.playback.next);
  return std::nullopt;
}

void Session::requireOwnGame() const {
  if (setup_.replay) throw DebugError("this game is an engine's: it can be looked at, but not changed or played");
}

void Session::changeMachine(const std::function<void()>& change) {
  // The old machine is about to go, and its timeline must go first; effects meanwhile ask a timeline all the same.
  Host nobody;
  Machine placeholder(player_.machine().game(), nobody);
  timeline_ = std::make_unique<debug::Timeline>(placeholder);
  const auto resume = [&] {
    timeline_ = std::make_unique<debug::Timeline>(player_.machine());
    timeline_->commit(played_.size());
    stride_.reset();
  };
  try {
    change();
  } catch (...) {
    resume();
    throw;
  }
  resume();
}

Stop Session::stopFor(Halt halt) {
  stride_.reset();
  if (halt == Halt::Quit) return {Stop::Kind::Quit};
  if (halt == Halt::Failed) {
    std::string text = formatFailure(module(), *player_.machine().failure());
    text.pop_back();
    return {Stop::Kind::Error, text};
  }
  if (!hit_) return {halt == Halt::Stopped ? Stop::Kind::Step : Stop::Kind::Pause};
  const Breakpoints::Hit& hit = *hit_;
  return {hit.watch ? Stop::Kind::Watch : Stop::Kind::Breakpoint, hit.note, hit.number, hit.written};
}

Stop Session::run() {
  ignoresBreakpoints_ = false;
  recountForCues();
  while (setup_.replay && machine().failure() && !timeline_->isReplaying() && goesOnAfterError()) {
    if (const std::optional<Stop> stop = followRecord()) return *stop;
  }
  while (true) {
    Halt halt = timeline_->forward(*this, !typed_.empty(), setup_.interrupted);
    if (halt == Halt::Interrupted || (halt == Halt::Idle && setup_.interrupted())) {
      // On to the next statement, if there is one, so that there is something to look at.
      stride_.emplace(Stride::Kind::Step, machine());
      halt = timeline_->forward(*this, true, [] { return true; });
      if (halt == Halt::Stopped || halt == Halt::Idle) halt = Halt::Interrupted;
    }
    if (keepCues() && halt == Halt::Stopped && stopsForCueAlone_) continue;
    if (setup_.replay && (halt == Halt::Idle || halt == Halt::Quit) && !timeline_->isReplaying()) {
      const std::optional<Stop> stop = followRecord();
      if (!stop) continue;
      stride_.reset();
      return halt == Halt::Quit ? stopFor(halt) : *stop;
    }
    if (halt != Halt::Idle) return stopFor(halt);
    player_.finishCall();
    failIfCueMissed();
    if (giveNext()) {
      while (played_.back().number != 0 && defersEndings(splitLine(played_.back().line)) && giveNext()) {
      }
      continue;
    }
    if (stride_ && !stride_->outlastsInput()) stride_.reset();
    return {Stop::Kind::Input};
  }
}

Stop Session::resume() {
  stride_.reset();
  return run();
}

Stop Session::stride(Stride::Kind kind, TaskId waiting) {
  if (waiting) {
    stride_.emplace(kind, machine(), waiting);
    return run();
  }
  if (kind == Stride::Kind::Finish && inspector().depth() == 0) throw DebugError("no routine is running");
  if (!stride_ || timeline_->moment() != nullptr || kind == Stride::Kind::Step) stride_.emplace(kind, machine());
  return run();
}

Stop Session::rewind() {
  typed_.clear();
  hit_.reset();
  rewinding_ = true;
  const bool found = timeline_->backward(*this, setup_.interrupted);
  rewinding_ = false;

  const Stop stop = stopFor(Halt::Stopped);
  return found ? stop : Stop{Stop::Kind::Oldest};
}

Stop Session::back() {
  ignoresBreakpoints_ = true;
  stride_.emplace(Stride::Kind::Step, machine());
  return rewind();
}

Stop Session::reverse() {
  ignoresBreakpoints_ = false;
  stride_.reset();
  return rewind();
}

std::optional<Stop> Session::play(const std::string& line) {
  const std::optional<Keyword> keyword = keywordOf(player_, line);
  if (keyword == Keyword::Reload) throw DebugError("'reload' takes nothing after it");
  const bool looks = keyword == Keyword::Look || keyword == Keyword::Inventory || keyword == Keyword::Save ||
                     keyword == Keyword::Print;
  if (!looks) requireOwnGame();
  // The language is the host's, so it changes at once, and going back doesn't undo it.
  if (looks || keyword == Keyword::Expect || keyword == Keyword::Language) {
    const Outcome outcome = player_.executeAndUndo(line);
    if (outcome.kind == Outcome::Kind::Refused) failWith(outcome.mistake);
    if (keyword == Keyword::Save && !setup_.replay) played_[timeline_->inputs() - 1].saves += line + '\n';
    if (!looks && rests() && !timeline_->isReplaying()) {
      timeline_->prepare();
      commit(givenAtRest(line));
    }
    return std::nullopt;
  }
  // A slip of the finger mustn't move the game on, or cost it its future.
  if (keyword != Keyword::Load && (timeline_->isReplaying() || !player_.machine().atRest())) {
    proofreading_ = true;
    const Outcome trial = player_.executeAndUndo(line);
    proofreading_ = false;
    if (trial.mistake.code) failWith(trial.mistake);
  }
  if (const std::optional<i64> roll = keyword == Keyword::Roll ? rollOf(line) : std::nullopt; roll && !rests()) {
    player_.machine().roll(*roll);
    noteEdit({.roll = roll});
    return std::nullopt;
  }
  if (keyword == Keyword::Load || (keyword == Keyword::Roll && !player_.machine().atRest())) {
    // Neither needs the interrupted command to finish.
    give(keyword == Keyword::Load ? Played{line} : givenAtRest(line), keyword == Keyword::Load);
    return keyword == Keyword::Load ? std::optional(run()) : std::nullopt;
  }
  if (machine().failure() || machine().hasQuit()) throw DebugError("the game has ended: go 'back', or 'load' a save");
  typed_.push_back(line);
  return run();
}

std::vector<std::string> Session::reload() {
  requireOwnGame();
  if (!machine().failure() && !machine().atRest())
    throw DebugError("the game is in the middle of running something: 'continue' first");
  dropLaterInputs();
  for (Played& played : played_) {
    for (Edit& edit : played.edits) edit.commit = 0;
  }
  Outcome outcome;
  changeMachine([&] {
    while (!player_.machine().give({Input::Kind::Recover, Input::kOnlyThisInstant})) player_.machine().run();
    player_.holdsRuns = false;
    outcome = player_.execute("reload");
    player_.holdsRuns = true;
  });
  if (outcome.kind == Outcome::Kind::Refused) failWith(outcome.mistake);
  if (player_.isStale()) throw DebugError("nothing was reloaded");
  return breakpoints_.resolveAgain();
}

debug::Named Session::inspect(std::string_view text, const debug::Call* call) {
  const Expression expression = expressions_.compile(SnippetKind::Expression, text, call);
  return {std::string(text), expressions_.evaluate(expression, call), expression.snippet->function.result};
}

std::vector<debug::Named> Session::locals(const debug::Call& call) {
  const debug::Moment* moment = timeline_->moment();
  if (!call.function && moment != nullptr && moment->kind == debug::Moment::Kind::Action)
    return inspector().pairsOf(ReaActionId(moment->index));
  std::vector<debug::Named> found = inspector().localsOf(call);
  for (debug::Named& local : found) {
    if (module().types[local.type].kind != TypeKind::Reference) continue;
    local.type = TypeId(module().types[local.type].of);
    try {
      local.value = evaluate(local.name, &call);
    } catch (const DebugError& error) {
      local.value = Value::ofName(fmt::format("({})", error.what()));
    }
  }
  return found;
}

}  // namespace fabula::cli
