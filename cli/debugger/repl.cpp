#include "cli/debugger/repl.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console/quantities.hpp"
#include "cli/terminal/prompt.hpp"
#include "compiler/source/names.hpp"
#include "compiler/source/render.hpp"
#include "vm/analysis/net.hpp"

namespace fabula::cli {

struct Repl::Verb {
  std::string_view name, letter, operands, help;
  void (Repl::*run)(const std::string&);
  bool repeats = false;  ///< On an empty line.
};

namespace {

constexpr u32 kContext = 5;
constexpr std::size_t kMostRows = 200;

std::string stripped(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(" \t") + 1));
}

/// The first word, and the rest.
std::pair<std::string, std::string> firstWord(std::string_view line) {
  const std::string text = stripped(line);
  const std::size_t end = std::min(text.find_first_of(" \t"), text.size());
  return {text.substr(0, end), stripped(std::string_view(text).substr(end))};
}

u32 numberIn(const std::string& text, std::string_view what) {
  const std::optional<i64> number = parseInteger(text);
  if (!number || *number < 0 || *number >= kNone) throw DebugError(fmt::format("{} is no {}", quoted(text), what));
  return static_cast<u32>(*number);
}

std::string unquoted(const std::string& text) {
  return text.size() > 1 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::span<const Repl::Verb> Repl::verbs() {
  static constexpr Verb kVerbs[] = {
      {"break", "b", "FILE:LINE [if EXPR]", "Stop there; also 'break state Class.State' and 'break event NAME'",
       &Repl::setBreakpoint},
      {"watch", "", "EXPR", "Stop when its value changes", &Repl::watch},
      {"delete", "d", "[N]", "Remove a breakpoint or a watch, or all", &Repl::remove},
      {"breakpoints", "info", "[...]", "List them", &Repl::listBreakpoints},
      {"continue", "c", "", "Run until a stop, or until input is needed", &Repl::resume, true},
      {"step", "s", "", "Run one statement, into calls", &Repl::step, true},
      {"next", "n", "", "Run one statement of this task, over calls and waits", &Repl::next, true},
      {"finish", "fin", "", "Run until the routine returns", &Repl::finish, true},
      {"back", "rs", "", "Undo one step", &Repl::back, true},
      {"reverse-continue", "rc", "", "Run backwards to a breakpoint or a watch", &Repl::reverse, true},
      {"print", "p", "EXPR", "Show a value, in the language of the selected frame", &Repl::print},
      {"set", "", "NAME = EXPR", "Change a variable", &Repl::set},
      {"locals", "", "", "Show the frame's variables, or an REA action's sources and targets", &Repl::locals},
      {"backtrace", "bt", "", "Show the calls, innermost first", &Repl::backtrace},
      {"frame", "f", "[N]", "Select a call", &Repl::frame},
      {"list", "l", "[[FILE:]LINE]", "Show the source", &Repl::list, true},
      {"tasks", "", "", "Show what waits, and for what", &Repl::tasks},
      {"net", "", "", "Show where the nets' tokens are", &Repl::net},
      {"record", "", "FILE", "Write what has been played as a play file", &Repl::record},
      {"reload", "", "", "Compile the game again, and go on with the new code", &Repl::reload},
      {"help", "h", "[...]", "Show this", &Repl::help},
      {"quit", "q", "", "Leave", &Repl::quit},
  };
  return kVerbs;
}

// A game's verb may be spelt like a command, but in another case: `Set table` is a sentence.
const Repl::Verb* Repl::findVerb(std::string_view word, bool alone) {
  const Verb* started = nullptr;
  int starts = 0;
  for (const Verb& verb : verbs()) {
    if (word == verb.name || word == verb.letter) return &verb;
    if (verb.name.starts_with(word) && ++starts == 1) started = &verb;
  }
  return starts == 1 && findKeyword(word) == nullptr && (alone || !session_.player().verbs().has(word)) ? started
                                                                                                        : nullptr;
}

void Repl::run() {
  const bool terminal = inputIsTerminal();
  std::optional<LineEditor> editor;
  std::optional<PlayReader> pipe;
  if (terminal) {
    editor.emplace(console_, [this](std::string_view before) { return completions(before); });
    out_.line(out_.paint("Paused before the game's start. Type 'help' for the commands.", Style::Faint));
  } else {
    pipe.emplace("-").beforeWaiting = [this] { out_.flush(); };
  }
  for (std::string repeated; !done_;) {
    try {
      const std::optional<std::string> read = terminal       ? editor->read("(fabula) ")
                                              : pipe->next() ? std::optional(pipe->line())
                                                             : std::nullopt;
      if (!read) return;
      const std::string line = stripped(*read).empty() ? repeated : stripped(*read);
      if (line.empty() || line[0] == '#') continue;
      const auto [word, rest] = firstWord(line);
      const Verb* verb = findVerb(word, rest.empty());
      repeated = verb != nullptr && verb->repeats ? verb->name : "";
      session_.forgetInterruption();
      execute(line);
    } catch (const NetTooLarge& error) {
      console_.err.line(fmt::format("error: {}", error.what()));
    } catch (const DebugError& error) {
      console_.err.line(fmt::format("error: {}", printable(error.what())));
    } catch (const PlayError& error) {
      console_.err.line(fmt::format("error: {}", error.what()));
    }
  }
}

void Repl::execute(const std::string& line) {
  calls_ = session_.calls();
  frame_ = frame_ < calls_.size() ? frame_ : 0;
  const auto [word, rest] = firstWord(line);
  if (const Verb* verb = findVerb(word, rest.empty())) {
    if (verb->operands.empty() && !rest.empty()) throw DebugError(fmt::format("nothing may follow '{}'", verb->name));
    if (!verb->operands.empty() && verb->operands[0] != '[' && rest.empty())
      throw DebugError(fmt::format("write '{} {}'", verb->name, verb->operands));
    return (this->*verb->run)(rest);
  }
  if (findKeyword(word) == nullptr && !session_.player().verbs().has(word) && !parseInteger(word)) {
    NearestName nearest(word);
    nearest.among(completions(""));
    throw DebugError(fmt::format("{} is no command; {}", quoted(word), nearest.question("", "'help' lists them")));
  }
  if (const std::optional<Stop> stop = session_.play(line)) report(*stop);
  if (session_.hasCommandWaiting())
    out_.line(fmt::format("{} waits until the interrupted command has finished.", quoted(line)));
}

std::vector<std::string> Repl::completions(std::string_view before) {
  const auto [word, rest] = firstWord(before);
  const Verb* verb = word.empty() ? nullptr : findVerb(word, false);
  const Module& module = session_.module();
  std::vector<std::string> names;
  if (verb == nullptr) names = playCompletions(session_.player(), before);
  if (word.empty()) std::ranges::for_each(verbs(), [&](const Verb& each) { names.emplace_back(each.name); });
  if (verb == nullptr) return names;
  if (rest == "event") {
    for (const Event& event : module.events) names.push_back(event.name);
  } else if (rest == "state") {
    for (const Class& type : module.classes)
      std::ranges::for_each(type.states,
                            [&](const ClassState& state) { names.push_back(type.name + '.' + state.name); });
  } else if (rest.empty() && (verb->name == "break" || verb->name == "list")) {
    names = {"state", "event"};
    for (const ModuleFile& file : module.files) names.push_back(file.path.substr(file.path.rfind('/') + 1));
  } else {
    calls_ = session_.calls();
    for (const Variable& global : module.globals) {
      if (!global.isHidden()) names.push_back(global.name);
    }
    for (const Class& type : module.classes)
      std::ranges::for_each(type.variables,
                            [&](const Variable& field) { names.push_back(type.name + '.' + field.name); });
    if (const debug::Call* call = selected())
      std::ranges::for_each(session_.inspector().localsOf(*call),
                            [&](const debug::Named& local) { names.push_back(local.name); });
  }
  return names;
}

const debug::Call* Repl::selected() { return frame_ < calls_.size() ? &calls_[frame_] : nullptr; }

std::string Repl::placeOf(Location location) const {
  const std::vector<ModuleFile>& files = session_.module().files;
  return location.file < files.size() ? fmt::format("{}:{}", files[location.file].path, location.line) : "no line";
}

void Repl::showLines(Location centre, u32 first, u32 last) {
  const Module& module = session_.module();
  if (centre.file >= module.files.size()) return;
  const std::string& text = module.files[centre.file].text;
  if (text.empty()) return;
  last = std::min(last, static_cast<u32>(std::ranges::count(text, '\n') + (text.ends_with('\n') ? 0 : 1)));
  for (u32 line = first; line <= last; ++line) {
    const std::string_view source = sourceLine(module, {centre.file, line});
    const std::string row =
        fmt::format("{}{:4} | {}", line == centre.line ? '>' : ' ', line, printable(clipped(source, "")));
    out_.line(line == centre.line ? out_.paint(row, Style::Bold) : row);
  }
}

void Repl::report(const Stop& stop) {
  calls_ = session_.calls();
  frame_ = 0;
  listed_ = {};
  if (stop.kind == Stop::Kind::Pause && out_.isTerminal()) out_.line();  // After the echoed ^C.
  if (!stop.note.empty()) out_.line(stop.note);
  const Machine& machine = session_.player().machine();
  if (stop.kind == Stop::Kind::Quit) return out_.line("The game has quit.");
  if (stop.kind == Stop::Kind::EndOfRecord)
    return out_.line(fmt::format("The record ends at {} ms.", formatReal(static_cast<double>(machine.now()) / 1000)));
  if (stop.kind == Stop::Kind::Oldest) return out_.line("No earlier stop: this is as far back as it goes.");
  const Location where = stop.kind == Stop::Kind::Error ? machine.failure()->location
                         : calls_.empty()               ? Location()
                                                        : calls_[0].location;
  if (calls_.empty() && stop.written.file != kNone) {
    out_.line(out_.paint(
        fmt::format("Stopped at {}, which has run: nothing follows until the next input", placeOf(stop.written)),
        Style::Cyan));
    return showLines(stop.written, stop.written.line, stop.written.line);
  }
  if (stop.kind == Stop::Kind::Input || (calls_.empty() && where.file == kNone)) {
    return out_.line(
        out_.paint(fmt::format("Waiting for input at {} ms.", formatReal(static_cast<double>(machine.now()) / 1000)),
                   Style::Faint));
  }
  const std::string cause = stop.kind == Stop::Kind::Breakpoint ? fmt::format(" (breakpoint {})", stop.breakpoint) : "";
  out_.line(out_.paint("Stopped at " + placeOf(where), stop.kind == Stop::Kind::Error ? Style::Red : Style::Cyan));
  if (!calls_.empty() && out_.isTerminal())
    out_.line(out_.paint(fmt::format("in {}{}", calls_[0].routine, cause), Style::Faint));
  showLines(where, where.line, where.line);
}

void Repl::setBreakpoint(const std::string& text) {
  const auto [word, rest] = firstWord(text);
  const Module& module = session_.module();
  Breakpoint wanted;
  if ((word == "state" || word == "event") && !rest.empty()) {
    wanted = {word == "state" ? Breakpoint::Kind::State : Breakpoint::Kind::Event, unquoted(rest)};
  } else {
    const std::size_t test = text.find(" if ");
    const std::string place = stripped(text.substr(0, test));
    const std::size_t colon = place.rfind(':');
    const u32 file = selected() != nullptr ? selected()->location.file : module.files.size() == 1 ? 0 : kNone;
    if (colon == std::string::npos && (file == kNone || !parseInteger(place)))
      throw DebugError("write 'break FILE:LINE', 'break state Class.State' or 'break event NAME'");
    wanted.subject = colon == std::string::npos ? module.files[file].path : unquoted(place.substr(0, colon));
    wanted.line = numberIn(place.substr(colon + 1), "line number");
    if (test != std::string::npos) wanted.condition = stripped(text.substr(test + 4));
  }
  const Breakpoint made = session_.breakpoints().add(wanted, nullptr);
  out_.line(fmt::format("Breakpoint {} at {}{}", made.number, made.describe(),
                        made.line == wanted.line ? "" : fmt::format(" (moved: line {} starts no code)", wanted.line)));
  const auto named = [&](const auto& each) { return equalIgnoringCase(each.name, made.subject); };
  if (made.kind == Breakpoint::Kind::Event && std::none_of(module.events.begin(), module.events.end(), named) &&
      std::none_of(module.messages.begin(), module.messages.end(), named)) {
    out_.line(fmt::format("No script names the event {}.", quoted(made.subject)));
  }
}

void Repl::watch(const std::string& text) {
  const Breakpoint made = session_.breakpoints().add({Breakpoint::Kind::Watch, text}, selected());
  out_.line(fmt::format("Watch {} on {}", made.number, made.subject));
}

void Repl::remove(const std::string& text) {
  if (!text.empty() && !session_.breakpoints().remove(numberIn(text, "breakpoint's number")))
    throw DebugError("there is no breakpoint " + text);
  if (text.empty())
    std::ranges::for_each(session_.breakpoints().all(),
                          [&](const Breakpoint& each) { session_.breakpoints().remove(each.number); });
}

void Repl::listBreakpoints(const std::string& text) {
  if (text == "locals") return locals(text);
  if (session_.breakpoints().empty()) out_.line("There are no breakpoints.");
  for (const Breakpoint& each : session_.breakpoints().all()) {
    out_.line(fmt::format("{} {} {}", each.number, each.kind == Breakpoint::Kind::Watch ? "watch" : "break",
                          each.describe()));
  }
}

void Repl::print(const std::string& text) {
  out_.line(fmt::format("{} = {}", text, printable(toText(session_.evaluate(text, selected())))));
}

void Repl::locals(const std::string&) {
  if (selected() == nullptr) throw DebugError("no routine is running");
  const std::vector<debug::Named> found = session_.locals(*selected());
  if (found.empty()) out_.line("There are no locals.");
  for (const debug::Named& local : found) {
    out_.line(fmt::format("{} = {}", local.name, printable(clipped(shown(local.value)))));
    if (&local != found.data() || !equalIgnoringCase(local.name, "self")) continue;
    for (const debug::Named& field : session_.inspector().fieldsOf(local.type, intSlot(local.value.integer))) {
      out_.line(fmt::format("  {} = {}", field.name, printable(clipped(shown(field.value)))));
    }
  }
}

void Repl::showCall(std::size_t index, const debug::Call& call) {
  out_.line(fmt::format("#{} {} at {}", index, call.routine, placeOf(call.location)));
}

void Repl::backtrace(const std::string&) {
  constexpr std::size_t kEnds = 20;
  if (calls_.empty()) out_.line("No routine is running.");
  for (std::size_t at = 0; at < calls_.size(); ++at) {
    if (at == kEnds && calls_.size() > 2 * kEnds) {
      out_.line(fmt::format("... {} more calls", calls_.size() - 2 * kEnds));
      at = calls_.size() - kEnds;
    }
    showCall(at, calls_[at]);
  }
}

void Repl::frame(const std::string& text) {
  const std::size_t wanted = text.empty() ? frame_ : numberIn(text, "frame's number");
  if (wanted >= calls_.size()) throw DebugError(fmt::format("there is no frame {}; 'backtrace' lists them", wanted));
  frame_ = wanted;
  listed_ = {};
  showCall(frame_, calls_[frame_]);
  showLines(calls_[frame_].location, calls_[frame_].location.line, calls_[frame_].location.line);
}

void Repl::list(const std::string& text) {
  const Location current = selected() != nullptr ? selected()->location : Location{0, 0};
  Location centre = listed_.file != kNone ? Location{listed_.file, listed_.line + kContext + 1} : current;
  if (!text.empty()) {
    const std::size_t colon = text.rfind(':');
    const bool line = colon != std::string::npos || parseInteger(text);
    if (colon != std::string::npos || !line) centre.file = session_.breakpoints().findFile(text.substr(0, colon));
    centre.line = line ? numberIn(text.substr(colon + 1), "line number") : 1;
  }
  const std::vector<ModuleFile>& files = session_.module().files;
  if (centre.file < files.size() && files[centre.file].text.empty() && files[centre.file].checksum != 0)
    throw DebugError(whyNoSource(files[centre.file]));
  const u32 first = centre.line > kContext ? centre.line - kContext : 1;
  listed_ = {centre.file, first + 2 * kContext};
  showLines({centre.file, centre.file == current.file ? current.line : 0}, first, listed_.line);
}

void Repl::tasks(const std::string&) {
  const std::vector<debug::Waiter> all = session_.inspector().waiters();
  if (all.empty()) out_.line("Nothing waits.");
  for (const debug::Waiter& waiter : std::span(all).first(std::min(all.size(), kMostRows))) {
    out_.line(fmt::format("{} waits for {}, at {}", printable(waiter.name), printable(waiter.reason),
                          placeOf(session_.inspector().waitingCalls(waiter.task)[0].location)));
  }
  if (all.size() > kMostRows) out_.line(fmt::format("and {} more", all.size() - kMostRows));
}

void Repl::net(const std::string&) {
  const Module& module = session_.module();
  const Nets nets(module);
  const auto show = [&](const Net& net, const std::map<u32, std::size_t>& tokens) {
    for (const auto& [place, count] : tokens) {
      if (place < net.places.size())
        out_.line(fmt::format("{}: {} ({})", net.name, printable(net.places[place].label), counted(count, "token")));
    }
  };
  std::map<FunctionId, std::vector<u32>> standing;
  for (const debug::Waiter& waiter : session_.inspector().waiters()) {
    for (const debug::Call& call : session_.inspector().waitingCalls(waiter.task))
      standing[call.function].push_back(call.pc);
  }
  for (const debug::Call& call : calls_) standing[call.function].push_back(call.pc);
  const auto showCode = [&](const Net& net, FunctionId function) {
    std::map<u32, std::size_t> tokens;
    for (const u32 pc : standing[function]) ++tokens[net.placeAt(pc)];
    show(net, tokens.empty() ? std::map<u32, std::size_t>{{net.armed, 1}} : tokens);
  };
  for (const ScriptId id : module.scripts.ids()) showCode(nets.ofScript(id), module.scripts[id].body);
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const bool routine = function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action;
    if (routine && function.language == Language::Carl && standing.contains(id)) showCode(nets.ofRoutine(id), id);
  }
  const View view = session_.machine().view();
  std::map<ClassId, std::vector<u32>> states;
  for (const View::Actor& actor : view.entities()) states[actor.type].push_back(actor.state);
  for (const auto& [id, held] : states) {
    const Net net = nets.ofClass(id);
    std::map<u32, std::size_t> tokens;
    for (const u32 state : held) ++tokens[net.placeOfState(state)];
    show(net, tokens);
  }
  for (const ReaTypeId id : module.reaTypes.ids())
    out_.line(fmt::format("{}: {} in the economy", module.reaTypes[id].name, view.economy().count(id)));
}

void Repl::record(const std::string& path) {
  try {
    console_.files.write(unquoted(path), FileKind::Recording, session_.recording());
  } catch (const WriteError& error) {
    throw DebugError(error.what());
  }
  out_.line("Recorded in " + unquoted(path));
}

void Repl::reload(const std::string&) {
  for (const std::string& line : session_.reload()) out_.line(line);
  out_.line("Reloaded.");
}

void Repl::help(const std::string&) {
  for (const Verb& verb : verbs()) {
    const std::string call = fmt::format("{}{}{} {}", verb.name, verb.letter.empty() ? "" : ", ", verb.letter,
                                         verb.operands == "[...]" ? "" : verb.operands);
    out_.line(fmt::format("  {:32}{}", call, verb.help));
  }
  out_.line(
      "Play commands work too: 'do Take key', 'wait 2s', 'look'. Enter repeats a step, and Ctrl-C pauses the game.");
}

}  // namespace fabula::cli
