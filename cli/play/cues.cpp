#include "cli/play/cues.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "cli/console/output.hpp"
#include "cli/console/quantities.hpp"
#include "cli/play/player.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli {
namespace {

/// The one file whose path is this or ends in it, or none.
u32 fileEndingIn(const Module& module, const std::string& name) {
  const auto exact = std::ranges::find(module.files, name, &ModuleFile::path);
  if (exact != module.files.end()) return static_cast<u32>(exact - module.files.begin());
  const auto fits = [&](const ModuleFile& file) { return file.path.ends_with('/' + name); };
  if (std::ranges::count_if(module.files, fits) != 1) return kNone;
  return static_cast<u32>(std::ranges::find_if(module.files, fits) - module.files.begin());
}

/// By as little of its path as tells the file, so that it holds wherever the game is played from.
std::string shortPlace(const Module& module, Location place) {
  const std::string& path = module.files[place.file].path;
  std::size_t slash = path.rfind('/');
  while (slash != std::string::npos && fileEndingIn(module, path.substr(slash + 1)) != place.file)
    slash = slash == 0 ? std::string::npos : path.rfind('/', slash - 1);
  return fmt::format("{}:{}", path.substr(slash + 1), place.line);
}

[[noreturn]] void rejectCue(Piece piece) {
  reject(Code::Syntax, piece, "this names no moment", "write '@ [start] FILE:LINE [pass N] [frame N]', or '@ start'");
}

i64 countIn(Piece piece, std::string_view text, i64 least) {
  const std::optional<i64> number = parseInteger(text);
  if (!number || *number < least) rejectCue(piece);
  return *number;
}

Location placeIn(Piece piece, const Module& module) {
  const std::string text = nameIn(piece);
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) rejectCue(piece);
  const u32 file = fileEndingIn(module, text.substr(0, colon));
  if (file == kNone)
    reject(Code::UnknownName, piece, fmt::format("{} isn't one file of the game", quoted(text.substr(0, colon))));
  return {file, static_cast<u32>(std::min<i64>(countIn(piece, text.substr(colon + 1), 1), kNone))};
}

}  // namespace

void Cue::see(const Machine& machine, const debug::Moment& moment) {
  const Location here = debug::Inspector(machine).locationOf(moment);
  if (here.file == place.file && here.line == place.line) ++passed;
}

std::string Cue::written(const Module& module) const {
  if (seed) return fmt::format("seed {}", *seed);
  std::string text = roll ? fmt::format("roll {}", *roll) : "set " + assignment;
  if (place.file == kNone) return roll ? text : text + " @ start";
  const std::string where = shortPlace(module, place);
  const bool plain = where.find_first_of(" \t\"#") == std::string::npos && isAscii(where);
  text += fmt::format(" @ {}{}", inStart ? "start " : "", plain ? where : jsonString(where));
  if (pass != 1) text += fmt::format(" pass {}", pass);
  if (frame != 0) text += frame == kNone ? " frame none" : fmt::format(" frame {}", frame);
  return text;
}

std::string Cue::whyMissed(const Module& module) const {
  return fmt::format("'{}' never happened: {} came by that line {}", written(module),
                     inStart ? "the start" : "the command after it", counted(passed, "time"));
}

std::optional<Cue> cueIn(const PlayLine& line, const Module& module) {
  const auto mark = std::ranges::find(line.words, "@", &Piece::text);
  if (mark == line.words.end() || mark - line.words.begin() < 2) return std::nullopt;
  const KeywordInfo* keyword = findKeyword(line.words[0].text);
  if (keyword == nullptr || (keyword->keyword != Keyword::Set && keyword->keyword != Keyword::Roll))
    return std::nullopt;
  const Piece operand = line.from(1).part(0, std::prev(mark)->end() - line.words[1].at);
  Cue cue;
  if (keyword->keyword == Keyword::Set) {
    cue.assignment = operand.text;
  } else {
    cue.roll = countIn(operand, operand.text, std::numeric_limits<i64>::min());
  }
  std::span<const Piece> rest(std::next(mark), line.words.end());
  const auto takes = [&](std::string_view word, std::size_t count) {
    if (rest.size() < count || rest[0].text != word) return false;
    rest = rest.subspan(1);
    return true;
  };
  const auto next = [&] { return std::exchange(rest, rest.subspan(1)).front(); };
  cue.inStart = takes("start", 1);
  if (rest.empty() && !cue.inStart) rejectCue(*mark);
  if (!rest.empty()) cue.place = placeIn(next(), module);
  if (takes("pass", 2)) {
    const Piece number = next();
    cue.pass = static_cast<u64>(countIn(number, number.text, 1));
  }
  if (takes("frame", 2)) {
    const Piece number = next();
    cue.frame = number.text == "none" ? kNone : static_cast<u32>(std::min<i64>(countIn(number, number.text, 0), kNone));
  }
  if (!rest.empty()) rejectCue(rest.front());
  return cue;
}

std::optional<u64> seedIn(const PlayLine& line) {
  if (line.words.size() != 2 || asciiLower(line.words[0].text) != "seed") return std::nullopt;
  return parseInteger(line.words[1].text);
}

Head readHead(PlayReader& input, const Module& module) {
  Head head;
  bool started = false;
  const auto take = [&](const std::string& text) {
    try {
      const PlayLine line = splitLine(text);
      if (isStart(line)) {
        head.settles = line.settles;
        return started = true;
      }
      if (const std::optional<u64> seed = seedIn(line)) {
        head.cues.push_back({.inStart = true, .seed = seed});
        return true;
      }
      const std::optional<i64> roll = rollOf(text);
      const std::optional<Cue> cue = roll ? Cue{.roll = roll, .inStart = true} : cueIn(line, module);
      if (cue && cue->inStart) head.cues.push_back(*cue);
      return cue && cue->inStart;
    } catch (const PlayError&) {
      return false;  // It is reported when the line is played.
    }
  };
  while (!started && input.nextIf(take)) {
  }
  return head;
}

void Player::keep(const Cue& cue, const debug::Moment* moment) {
  if (cue.seed) {
    State seeded = machine_->state();
    seeded.random = *cue.seed;
    return machine_->restore(std::move(seeded));
  }
  if (cue.roll) return machine_->roll(*cue.roll);
  const std::vector<debug::Call> calls = debug::Inspector(*machine_).runningCalls(moment);
  const debug::Call* call = cue.frame < calls.size() ? &calls[cue.frame] : nullptr;
  const auto fail = [&](const std::string& why) {
    throw PlayError({.message = fmt::format("'{}': {}", cue.written(machine_->module()), why), .end = kNone / 2});
  };
  if (call == nullptr && cue.frame != 0 && cue.frame != kNone) fail("there is no such frame");
  auto [result, framed] = compileFor(call, SnippetKind::Assignment, cue.assignment);
  if (!result.snippet) fail(result.error.message);
  const auto snippet = std::make_shared<const Snippet>(std::move(result.snippet.value()));
  if (const auto failure = machine_->evaluate(snippet, framed ? call->frame : kNone).failure) fail(failure->message);
  machine_->noteChange();
}

std::optional<PlayMistake> Player::runThroughCues() {
  std::vector<Cue> cues = std::exchange(cues_, {});
  const auto [observer, stepping] = machine_->observer();
  std::optional<debug::Moment> stop;
  debug::EachMoment count(
      [&](const debug::Moment& moment) {
        for (Cue& cue : cues) cue.see(*machine_, moment);
        if (std::ranges::none_of(cues, &Cue::isDue)) return false;
        stop = moment;
        return true;
      },
      observer);
  machine_->observe(&count, true);
  std::optional<PlayMistake> mistake;
  try {
    do {
      for (const Cue& cue : cues) {
        if (cue.isDue()) keep(cue, stop ? &*stop : nullptr);
      }
      std::erase_if(cues, [](const Cue& cue) { return cue.isDue(); });
    } while (!cues.empty() && machine_->run() == Status::Paused);
    if (!cues.empty()) mistake = {.message = cues.front().whyMissed(machine_->module()), .end = kNone / 2};
  } catch (const PlayError& error) {
    mistake = error.mistake;
  }
  machine_->observe(observer, stepping);
  return mistake;
}

}  // namespace fabula::cli
