#include "cli/play/player.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "cli/console/quantities.hpp"
#include "cli/play/surroundings.hpp"
#include "compiler/source/names.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::cli {
namespace {

constexpr Micros kEndOfTime = std::numeric_limits<Micros>::max() / 4;

i64 rollIn(Piece number) {
  if (const std::optional<i64> roll = parseInteger(number.text)) return *roll;
  reject(Code::Syntax, number, fmt::format("'roll' takes a whole number, not {}", quoted(number.text)));
}

Micros durationIn(const PlayLine& line, Micros frame) {
  std::string text;
  for (const Piece& word : std::span(line.words).subspan(1)) text.append(text.empty() ? "" : " ").append(word.text);
  std::string why;
  if (const std::optional<Micros> duration = parseDuration(text, frame, why)) return *duration;
  reject(Code::Syntax, line.from(1), why);
}

}  // namespace

std::string nameIn(Piece piece) { return stringLiteral(piece).value_or(std::string(piece.text)); }

Player::Player(std::shared_ptr<const Game> game, const Options& options, Audience& audience)
    : audience_(audience), options_(options) {
  replaceGame(std::move(game));
}

Player::~Player() = default;

void Player::replaceGame(std::shared_ptr<const Game> game) {
  indexes_ = std::make_unique<Indexes>();
  machine_ = std::make_unique<Machine>(std::move(game), static_cast<Host&>(*this), options_);
}

const Vocabulary& Player::verbs() {
  return indexes_->verbs ? *indexes_->verbs : indexes_->verbs.emplace("verb", machine_->module().verbs);
}

const Vocabulary& Player::things() {
  return indexes_->things ? *indexes_->things : indexes_->things.emplace("thing", machine_->module().things);
}

void Player::effect(const Effect& effect) {
  if (isEcho && isEcho()) return;
  if (awaited_) traceReturn();
  if (remembers_) transcript_.hear(effect);
  audience_.effect(effect);
}

std::optional<i64> Player::draw(i64) { return head_ != nullptr ? head_->nextRoll() : std::nullopt; }

void Player::traceValue(std::string_view text, Value value) {
  if (isEcho && isEcho()) return;
  audience_.effect({machine_->now(), "value", {Value::ofString(std::string(text)), std::move(value)}});
}

Outcome Player::start(std::span<const ReaSeed> world, PlayReader* input) {
  if (input != nullptr && input->isPipe()) return startOnPipe(world, *input);
  Head head = input != nullptr ? readHead(*input, machine_->module()) : Head{};
  cues_ = std::move(head.cues);
  machine_->start(world);
  return proceed(head.settles);
}

Outcome Player::startOnPipe(std::span<const ReaSeed> world, PlayReader& pipe) {
  head_ = &pipe;
  opening_ = Opening::Drained;
  machine_->start(world);
  if (Outcome outcome = proceed(false); !outcome.done()) return outcome;
  while (const std::string* line = pipe.peek()) {
    if (isUnsettledStart(*line)) return {};
    const std::optional<i64> roll = rollOf(*line);
    if (!roll) break;
    machine_->roll(*roll);
    pipe.next();
  }
  head_ = &pipe;
  opening_ = Opening::Settled;
  return proceed(true);
}

Outcome Player::resume() {
  if (holdsRuns) return {Outcome::Kind::Paused};
  const std::optional<PlayMistake> missed = cues_.empty() ? std::nullopt : runThroughCues();
  Status status = machine_->run();
  while (status == Status::Failed && beforeGoingOn && machine_->failure()->blame != Failure::Blame::Everything) {
    if (awaited_) traceReturn();
    beforeGoingOn();
    machine_->recover();
    if (machine_->returned() != nullptr) awaited_.reset();  // It was the call that failed.
    status = machine_->run();
  }
  if (status == Status::Paused) return {Outcome::Kind::Paused};
  head_ = nullptr;
  if (awaited_) traceReturn();
  if (status == Status::Failed) return {Outcome::Kind::Failed};
  if (missed) return {Outcome::Kind::Refused, *missed};
  return {status == Status::Quit ? Outcome::Kind::Quit : Outcome::Kind::Done};
}

Outcome Player::wait(Micros duration) {
  if (duration > kEndOfTime - machine_->now()) {
    return {Outcome::Kind::Refused, {.message = "the game's clock doesn't go that far", .end = kNone / 2}};
  }
  machine_->advance(duration);
  return resume();
}

Outcome Player::execute(std::string_view line) {
  awaited_.reset();
  if (Outcome outcome = reloadIfChanged(); !outcome.done()) return outcome;
  try {
    return dispatch(splitLine(line));
  } catch (const PlayError& error) {
    return {Outcome::Kind::Refused, error.mistake};
  }
}

Outcome Player::executeAndUndo(std::string_view line) {
  State before = machine_->state();
  std::optional<Effect> awaited = awaited_;
  Outcome outcome = execute(line);
  machine_->restore(std::move(before));
  awaited_ = std::move(awaited);
  return outcome;
}

Outcome Player::play(PlayReader& input) {
  try {
    while (input.next()) {
      if (Outcome outcome = execute(input.line()); !outcome.done()) return outcome;
    }
    if (cues_.empty()) return {};
    return {Outcome::Kind::Refused, {.message = "a command must follow a line with '@'", .end = kNone / 2}};
  } catch (const PlayError& error) {
    return {Outcome::Kind::Refused, error.mistake};
  }
}

Outcome Player::judgeRest(PlayReader& input) {
  try {
    while (input.next()) {
      const PlayLine line = splitLine(input.line());
      const KeywordInfo* keyword = line.words.empty() ? nullptr : findKeyword(line.words[0].text);
      if (keyword == nullptr || isSentence(line, *keyword)) continue;
      if (keyword->keyword == Keyword::Load) break;
      if (keyword->keyword == Keyword::Expect || keyword->keyword == Keyword::Set) dispatch(line);
    }
    return {Outcome::Kind::Quit};
  } catch (const PlayError& error) {
    return {Outcome::Kind::Refused, error.mistake};
  }
}

std::string Player::explain(const Outcome& outcome, const PlayReader* input, bool colour) const {
  const bool failed = outcome.kind == Outcome::Kind::Failed;
  if (!failed && outcome.mistake.report.empty()) {
    return input != nullptr ? input->render(outcome.mistake, colour)
                            : "fabula: error: " + outcome.mistake.message + "\n";
  }
  std::string text = failed ? formatFailure(machine_->module(), machine_->failure().value()) : outcome.mistake.report;
  if (input != nullptr) {
    text += fmt::format("{}:{}: note: while playing {}\n", input->name(), input->number(), quoted(input->line()));
  }
  return text;
}

Outcome Player::dispatch(const PlayLine& line) {
  if (line.words.empty()) return {};
  const Opening opening = rollOf(line.all.text) ? opening_ : std::exchange(opening_, Opening::Over);
  if (isStart(line)) {
    checkStart(line, opening);
    return {};
  }
  if (seedIn(line))
    refuse(line.all, "the start is over", "'seed' belongs at the head of a file; for a pipe there is --seed");
  const KeywordInfo* keyword = findKeyword(line.words[0].text);
  if (std::optional<Cue> cue = cueIn(line, machine_->module())) {
    await(std::move(*cue), line);
    return {};
  }
  if (keyword != nullptr && !isSentence(line, *keyword)) return perform(*keyword, line);
  requirePlaying(line);
  if (line.words.size() == 1 && !machine_->options().empty() && parseInteger(line.all.text)) {
    answer(line.all);
  } else if (verbs().has(line.words[0].text)) {
    sentence(line, 0);
  } else {
    rejectUnknown(line);
  }
  return proceed(line.settles);
}

void Player::checkStart(const PlayLine& line, Opening opening) {
  if (opening == Opening::Over) {
    refuse(line.all, "the start is over",
           "'start' must be the first command of a play, after any 'roll', and can't follow --load");
  }
  if (opening == Opening::Settled && !line.settles) {
    refuse(line.all, "'start &' came too late: the pipe was silent, so the game has settled",
           "write it at once, or play from a file");
  }
}

void Player::requirePlaying(const PlayLine& line) const {
  if (machine_->hasQuit()) refuse(line.all, fmt::format("{} is refused: the game has quit", quoted(line.all.text)));
}

void Player::await(Cue cue, const PlayLine& line) {
  if (cue.inStart) refuse(line.all, "the start is over", "'@ start' belongs at the head of a file, and not in a pipe");
  if (holdsRuns) refuse(line.all, "in the debugger, '@' is for --input: set a breakpoint there instead");
  cues_.push_back(std::move(cue));
}

void Player::speak(Piece tag) {
  if (const Refusal refusal = machine_->setLanguage(nameIn(tag))) reject(Code::Syntax, tag, *refusal);
  options_.language = languageTag(nameIn(tag)).value();
  const std::optional<std::string> warning = untranslatedWarning(machine_->module(), options_.language);
  if (warning && patching.tell) patching.tell(*warning);
}

std::optional<std::string> untranslatedWarning(const Module& module, const std::string& tag) {
  const Wording& wording = module.wording;
  const auto primary = [](const std::string& each) { return each.substr(0, each.find('-')); };
  if (tag.empty() || !Localizer(wording, tag).isSource() || primary(tag) == primary(wording.language))
    return std::nullopt;
  std::string known = wording.language;
  for (const Translation& each : wording.translations) known += ", " + each.language;
  return fmt::format("fabula: warning: the game has no translation for {}, so it is shown in {}; its languages are {}",
                     tag, wording.language, known);
}

Outcome Player::proceed(bool settles) {
  if (settles) {
    machine_->settle();
  } else {
    machine_->drain();
  }
  return resume();
}

Outcome Player::perform(const KeywordInfo& keyword, const PlayLine& line) {
  checkOperands(keyword, line);
  const Piece operand = line.from(1);
  if (keyword.keyword <= Keyword::Answer || keyword.keyword == Keyword::Save) requirePlaying(line);
  switch (keyword.keyword) {
    case Keyword::Do: sentence(line, 1); break;
    case Keyword::Click: click(operand); break;
    case Keyword::Key: key(operand); break;
    case Keyword::Walk: walk(line); break;
    case Keyword::Fire: fire(operand); break;
    case Keyword::Call: call(line); break;
    case Keyword::Send: evaluate(SnippetKind::Send, operand); break;
    case Keyword::Answer: answer(operand); break;
    case Keyword::Roll: machine_->roll(rollIn(operand)); break;
    case Keyword::Set:
      evaluate(SnippetKind::Assignment, operand);
      machine_->noteChange();
      break;
    case Keyword::Wait: return wait(durationIn(line, options_.frame));
    case Keyword::Print: traceValue(operand.text, evaluate(SnippetKind::Expression, operand)); break;
    case Keyword::Expect: expect(line); break;
    case Keyword::Save: save(operand); return {};
    case Keyword::Load: return load(operand);
    case Keyword::Reload: return reload();
    case Keyword::Language: speak(operand); return {};
    case Keyword::Look: audience_.describe(machine_->now(), describeAll(*machine_)); break;
    case Keyword::Inventory: audience_.describe(machine_->now(), {describeInventory(*machine_)}); break;
  }
  if (keyword.keyword <= Keyword::Answer) return proceed(line.settles);
  if (defersEndings(line)) return {};
  // An expression may call a function that fires an event or quits.
  if (machine_->atRest() && !machine_->hasQuit()) return {};
  machine_->drain();
  return resume();
}

}  // namespace fabula::cli
