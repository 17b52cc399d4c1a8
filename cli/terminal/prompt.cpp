#include "cli/terminal/prompt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/console/quantities.hpp"
#include "cli/play/surroundings.hpp"
#include "cli/terminal/phrases.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t kMostUndone = 10;
constexpr std::array<std::string_view, 3> kOwnWords = {"help", "undo", "quit"};

Names both(Names names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

Names operandsOf(Keyword keyword, const Machine& machine) {
  const Module& module = machine.module();
  if (keyword == Keyword::Key) return boundKeys(machine);
  if (keyword == Keyword::Do) return namesOf(declaredVerbs(module));
  if (keyword == Keyword::Fire) return namesOf(module.events);
  if (keyword == Keyword::Send) return namesOf(module.classes);
  if (keyword == Keyword::Click)
    return both(both(clickable(machine), namesInReach(machine)), namesOf(declaredVerbs(module)));
  Names names;
  for (const Function& function : module.functions) {
    const bool routine = function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action;
    if (keyword == Keyword::Call && routine && !function.owner) names.push_back(function.name);
  }
  for (const Variable& global : module.globals) {
    const bool declared = global.kind == Variable::Kind::Plain || global.kind == Variable::Kind::Constant;
    if ((keyword == Keyword::Print || keyword == Keyword::Expect) && declared && !global.owner)
      names.push_back(global.name);
  }
  return names;
}

/// A message of a play file, as a sentence.
std::string asSentence(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text.empty() || text.ends_with('?') ? text : text + ".";
}

}  // namespace

Names playCompletions(Player& player, std::string_view before) {
  const Machine& machine = player.machine();
  const std::vector<Piece> words = splitLine(before).words;
  if (words.empty()) return both(namesOf(declaredVerbs(machine.module())), namesOf(keywords()));
  const KeywordInfo* keyword = findKeyword(words[0].text);
  if (keyword == nullptr || player.verbs().has(words[0].text) ||
      (keyword->keyword == Keyword::Do && words.size() > 1)) {
    return namesInReach(machine);
  }
  return operandsOf(keyword->keyword, machine);
}

Prompt::Prompt(Player& player, Narrator* narrator, Console& console)
    : player_(player), narrator_(narrator), console_(console), editor_(console, [&player](std::string_view before) {
        Names names = playCompletions(player, before);
        if (splitLine(before).words.empty()) names.insert(names.end(), kOwnWords.begin(), kOwnWords.end());
        return names;
      }) {}

Outcome Prompt::run() {
  if (narrator_ != nullptr) narrator_->endTurn();
  screen().line(screen().paint("Type 'help' to see what you can do.", Style::Faint));
  for (;;) {
    screen().line();
    const std::optional<std::string> text = editor_.read("> ");
    if (!text) return {};
    Outcome outcome;
    try {
      outcome = player_.reloadIfChanged();
      if (outcome.done()) outcome = turn(*text);
    } catch (const PlayError& error) {
      outcome = {Outcome::Kind::Refused, error.mistake};
    }
    if (!outcome.mistake.report.empty()) {
      console_.err.write(outcome.mistake.report);
    } else if (outcome.kind == Outcome::Kind::Refused) {
      const PlayMistake& mistake = outcome.mistake;
      remark(asSentence(mistake.message) + (mistake.suggestion.empty() ? "" : " ") + asSentence(mistake.suggestion));
    } else if (!outcome.done()) {
      return outcome;
    }
    if (narrator_ != nullptr) narrator_->endTurn();
  }
}

Outcome Prompt::turn(const std::string& text) {
  const PlayLine line = splitLine(text);
  if (line.words.empty()) return {};
  const Machine& machine = player_.machine();
  if (line.words.size() == 1) {
    if (std::optional<Outcome> outcome = shortCommand(asciiLower(line.all.text))) return *outcome;
  }
  const KeywordInfo* keyword = findKeyword(line.words[0].text);
  const bool explicitly = keyword != nullptr && keyword->keyword == Keyword::Do;
  const std::optional<Reading> reading = readSentence(player_, std::span(line.words).subspan(explicitly ? 1 : 0));
  // Without a number, `walk` is a word like any other: `walk to the door`.
  const bool isCommand =
      keyword != nullptr && !explicitly && !keyword->operands.empty() &&
      (keyword->keyword != Keyword::Walk || (line.words.size() > 1 && parseReal(line.words[1].text)));
  if (isCommand && (!reading || reading->command.empty() || !machine.options().empty())) return move(text);
  if (!machine.options().empty()) return choose(line);
  if (!reading) return keyword != nullptr ? move(text) : guess(line);

  if (const Refusal refusal = machine.whyNoSentence()) {
    remark(fmt::format("Not now: {}.{}", *refusal, machine.view().over() ? "" : " 'wait' lets time pass."));
  } else if (reading->command.empty()) {
    remark(reading->complaint);
  } else {
    return line.settles ? move(reading->command, "Nothing seems to happen.") : move(reading->command + " &");
  }
  return {};
}

std::optional<Outcome> Prompt::shortCommand(const std::string& word) {
  if (word == "quit" || word == "exit") return Outcome{Outcome::Kind::Quit};
  if (word == "help" || word == "?") {
    help();
    return Outcome();
  }
  if (word == "undo") {
    undo();
    return Outcome();
  }
  if (word == "wait" || word == "z") return move("wait 5s", "Time passes.");
  const bool looks = word == "look" || word == "l";
  if (!looks && word != "inventory" && word != "inv" && word != "i") return std::nullopt;
  if (narrator_ == nullptr) return player_.execute(looks ? "look" : "inventory");
  if (looks) {
    narrator_->look();
  } else {
    narrator_->inventory();
  }
  if (!narrator_->endTurn()) remark("There is nothing to see.");
  return Outcome();
}

Outcome Prompt::choose(const PlayLine& line) {
  const std::span<const Option> options = player_.machine().options();
  std::optional<i64> number = parseInteger(line.all.text);
  const auto holds = [&](const Option& option) {
    return foldCase(option.text).find(foldCase(line.all.text)) != std::string::npos;
  };
  if (!number && std::ranges::count_if(options, holds) == 1)
    number = std::ranges::find_if(options, holds) - options.begin() + 1;
  if (number && *number >= 1 && *number <= std::ssize(options)) {
    return move(fmt::format("answer {}{}", *number, line.settles ? "" : " &"));
  }
  remark(options.size() == 1 ? "First answer, by typing 1:"
                             : fmt::format("First choose, with a number from 1 to {}:", options.size()));
  if (narrator_ != nullptr) narrator_->options();
  return {};
}

/// The line starts with neither a verb nor a command.
Outcome Prompt::guess(const PlayLine& line) {
  const Machine& machine = player_.machine();
  const std::string word(line.words[0].text);
  const auto among = [&](const Names& names) {
    return line.words.size() == 1 &&
           std::ranges::any_of(names, [&](const std::string& name) { return equalIgnoringCase(name, word); });
  };
  const bool number = parseInteger(line.all.text).has_value();
  if (number && machine.view().asks()) return move("answer " + word);
  if (among(clickable(machine))) return move("click " + word, "Nothing seems to happen.");
  if (among(boundKeys(machine))) return move("key " + word, "Nothing seems to happen.");

  const Names verbs = namesOf(declaredVerbs(machine.module()));
  const std::string offer =
      verbs.empty() ? " Type 'help' to see what you can do." : fmt::format(" The verbs are: {}.", listed(verbs));
  if (number) {
    remark("There is nothing to choose from just now.");
  } else if (among(namesInReach(machine))) {
    remark(fmt::format("What do you want to do with {}?{}", quoted(word), offer));
  } else {
    NearestName nearest(word);
    nearest.among(playCompletions(player_, "")).among(kOwnWords).among(clickable(machine));
    remark(fmt::format("{} isn't a word that this game knows.{}", quoted(word),
                       nearest.best().empty() ? offer : perhaps(nearest.best())));
  }
  return {};
}

Outcome Prompt::move(const std::string& command, std::string_view ifNothingShows) {
  const KeywordInfo* keyword = findKeyword(splitLine(command).words.at(0).text);
  const bool loads = keyword != nullptr && keyword->keyword == Keyword::Load;
  std::optional<State> before;
  if (keyword != nullptr && (keyword->keyword <= Keyword::Wait || loads)) before = player_.machine().state();
  const std::shared_ptr<const Game> game = player_.machine().game();
  const bool asked = player_.machine().view().asks() && player_.machine().options().empty();

  Outcome outcome = player_.execute(command);
  // An entity takes its answer in its next turn, and the player shouldn't have to wait for that.
  if (outcome.done() && asked && keyword != nullptr && keyword->keyword == Keyword::Answer)
    outcome = player_.execute("wait 1 frame");
  if (!outcome.done()) return outcome;
  if (std::exchange(gameOfPast_, game) != game) past_.clear();
  if (before) past_.push_back(std::move(*before));
  if (past_.size() > kMostUndone) past_.pop_front();
  if (narrator_ == nullptr) return outcome;
  if (loads || player_.machine().game() != game) narrator_->look();
  if (keyword != nullptr && keyword->keyword == Keyword::Save) ifNothingShows = "Saved.";
  if (!narrator_->endTurn() && !ifNothingShows.empty()) screen().line(ifNothingShows);
  return outcome;
}

void Prompt::undo() {
  if (past_.empty() || gameOfPast_ != player_.machine().game()) return remark("There is no move to take back.");
  player_.machine().restore(std::move(past_.back()));
  past_.pop_back();
  screen().line("Your last move is taken back.");
  if (narrator_ != nullptr) narrator_->look();
}

void Prompt::help() {
  constexpr std::size_t kColumn = 32;
  Output& out = screen();
  const auto row = [&](std::string_view call, std::string_view help) {
    out.line(fmt::format("  {:{}}{}", call, kColumn - 2, wrapped(help, out.width() - 1, kColumn, kColumn)));
  };
  const Names verbs = namesOf(declaredVerbs(player_.machine().module()));
  out.line(out.paint("To play", Style::Bold));
  if (!verbs.empty()) row("VERB THING [THING]", "Do something. The verbs are: " + listed(verbs));
  if (player_.machine().module().production) row("NAME", "Click a sprite or a hotspot, or press a key");
  row("1, 2, 3", "Choose an option, or answer a question");
  row("look, l", "Look around");
  row("inventory, i", "See what you carry");
  row("wait, z", "Let five seconds pass; time stands still while you think");
  row("undo", "Take back a move");
  row("save FILE, load FILE", "Keep your game, or go back to it");
  row("quit", "Leave; Ctrl-D does too");
  out.line(out.paint("To test a game", Style::Bold));
  for (const KeywordInfo& keyword : keywords()) {
    if (keyword.keyword == Keyword::Do || keyword.keyword > Keyword::Expect) continue;
    row(fmt::format("{} {}", keyword.name, keyword.operands), keyword.help);
  }
  row("reload", "Compile the game again, and go on with the new code");
  out.line("Tab completes a word, and the arrow keys bring back earlier lines.");
}

void Prompt::remark(std::string_view text) { console_.err.line(wrapped(text, console_.err.width() - 1)); }

}  // namespace fabula::cli
