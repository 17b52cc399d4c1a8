#include "cli/debugger/breakpoints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "compiler/source/names.hpp"

namespace fabula::cli {
namespace {

using debug::Moment;

u32 lastLineOf(const ReaAction& action) {
  u32 last = action.location.line;
  const auto reach = [&](const auto&... lists) {
    (std::ranges::for_each(lists, [&](const auto& clause) { last = std::max(last, clause.location.line); }), ...);
  };
  reach(action.transfers, action.inserts, action.thresholds, action.outputs);
  return last;
}

[[noreturn]] void failUnknown(std::string_view noun, std::string_view name, const NearestName& nearest) {
  throw DebugError(fmt::format("there is no {} {}{}", noun, quoted(name), nearest.question("; ")));
}

template <class Rows>
u32 indexNamed(const Rows& rows, std::string_view noun, std::string_view name) {
  NearestName nearest(name);
  u32 found = kNone, at = 0;
  for (const auto& row : rows) {
    if (row.name == name || (found == kNone && equalIgnoringCase(row.name, name))) found = at;
    nearest.consider(row.name);
    ++at;
  }
  if (found == kNone) failUnknown(noun, name, nearest);
  return found;
}

bool isRoutineNamed(const Module& module, const Function& function, std::string_view name) {
  if (function.statements.empty()) return false;
  const bool caseless = function.language == Language::Scriptarin;
  const auto is = [&](const std::string& own) { return own == name || (caseless && equalIgnoringCase(own, name)); };
  return is(function.name) || is(qualifiedName(module, function));
}

/// Whether the name stands in the text as a word of its own, and not as a member.
bool mentions(const std::string& text, const std::string& name) {
  const auto inName = [](char letter) { return letter == '_' || (letter & 0x80) != 0 || std::isalnum(letter) != 0; };
  const std::string folded = ' ' + foldCase(text) + ' ', word = foldCase(name);
  for (std::size_t at = folded.find(word, 1); at < folded.size() - 1; at = folded.find(word, at + 1)) {
    if (!inName(folded[at - 1]) && folded[at - 1] != '.' && !inName(folded[at + word.size()])) return true;
  }
  return false;
}

}  // namespace

std::string Breakpoint::describe() const {
  switch (kind) {
    case Kind::Line: return fmt::format("{}:{}{}{}", subject, line, condition.empty() ? "" : " if ", condition);
    case Kind::State: return "state " + subject;
    case Kind::Event: return "event " + subject;
    default: return subject;
  }
}

u32 Breakpoints::findFile(std::string_view name) const {
  const std::vector<ModuleFile>& files = player_.machine().module().files;
  std::vector<u32> found;
  NearestName nearest(name);
  for (u32 at = 0; at < files.size(); ++at) {
    const std::string& path = files[at].path;
    std::error_code ignored;
    if (path == name || std::filesystem::equivalent(path, name, ignored)) return at;
    const bool lost = files[at].text.empty();  // So its path may be from another folder.
    if (path.ends_with('/' + std::string(name)) || (lost && name.ends_with('/' + path))) found.push_back(at);
    nearest.consider(path.substr(path.rfind('/') + 1));
  }
  if (found.empty()) failUnknown("file", name, nearest);
  if (found.size() > 1)
    throw DebugError(fmt::format("{} may be {} or {}", quoted(name), files[found[0]].path, files[found[1]].path));
  return found[0];
}

Breakpoint::Kind Breakpoints::kindOf(std::string_view name) const {
  const Module& module = player_.machine().module();
  NearestName nearest(name);
  for (const Event& event : module.events) {
    if (event.name == name) return Breakpoint::Kind::Event;
    nearest.consider(event.name);
  }
  for (const Message& message : module.messages) {
    if (equalIgnoringCase(message.name, name)) return Breakpoint::Kind::Event;
    nearest.consider(message.name);
  }
  for (const Class& type : module.classes) {
    for (const ClassState& state : type.states) {
      if (equalIgnoringCase(type.name + '.' + state.name, name)) return Breakpoint::Kind::State;
      nearest.consider(type.name + '.' + state.name);
    }
  }
  for (const Function& function : module.functions) {
    if (isRoutineNamed(module, function, name)) return Breakpoint::Kind::Routine;
    nearest.consider(qualifiedName(module, function));
  }
  failUnknown("event, state or routine", name, nearest);
}

Breakpoints::Site Breakpoints::compileSite(const Breakpoint& breakpoint, const debug::Call* call, u32 statement) const {
  Site site{statement};
  if (!breakpoint.condition.empty())
    site.condition = expressions_.compile(SnippetKind::Condition, breakpoint.condition, call);
  for (std::string_view rest = breakpoint.message; !rest.empty();) {
    const std::size_t open = rest.find('{'), close = rest.find('}', open);
    if (close == std::string_view::npos) {
      site.message.emplace_back(rest, std::nullopt);
      break;
    }
    site.message.emplace_back(
        rest.substr(0, open),
        expressions_.compile(SnippetKind::Expression, rest.substr(open + 1, close - open - 1), call));
    rest.remove_prefix(close + 1);
  }
  return site;
}

Breakpoints::Site Breakpoints::compileSite(const Breakpoint& breakpoint, FunctionId function, u32 statement) const {
  const debug::Call call{.function = function,
                         .pc = debug::startOf(player_.machine().module().functions[function], statement)};
  return compileSite(breakpoint, &call, statement);
}

void Breakpoints::resolveRoutine(Entry& entry) const {
  const Module& module = player_.machine().module();
  for (const FunctionId id : module.functions.ids()) {
    if (isRoutineNamed(module, module.functions[id], entry.breakpoint.subject))
      entry.sites[id] = compileSite(entry.breakpoint, id, 0);
  }
}

void Breakpoints::resolveLine(Entry& entry) const {
  const Module& module = player_.machine().module();
  Breakpoint& wanted = entry.breakpoint;
  const u32 file = findFile(wanted.subject);
  u32 line = kNone;
  for (const Function& function : module.functions) {
    for (const Statement& statement : function.statements) {
      if (statement.location.file == file && statement.location.line >= wanted.line)
        line = std::min(line, statement.location.line);
    }
  }
  for (const ReaAction& action : module.reaActions) {
    if (action.location.file == file && lastLineOf(action) >= wanted.line) line = std::min(line, action.location.line);
  }
  if (line == kNone)
    throw DebugError(fmt::format("{} has no code from line {} on", module.files[file].path, wanted.line));
  wanted.subject = module.files[file].path;
  wanted.line = line;

  const auto onLine = [&](Location location) { return location.file == file && location.line == line; };
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const auto first = std::ranges::find_if(function.statements, onLine, &Statement::location);
    if (first == function.statements.end()) continue;
    entry.sites[id] = compileSite(wanted, id, static_cast<u32>(first - function.statements.begin()));
  }
  for (const ReaActionId id : module.reaActions.ids()) {
    if (onLine(module.reaActions[id].location)) entry.actions[id.index] = compileSite(wanted, nullptr);
  }
}

void Breakpoints::resolveState(Entry& entry) const {
  const Module& module = player_.machine().module();
  const std::string_view subject = entry.breakpoint.subject;
  const std::size_t dot = subject.find('.');
  if (dot == std::string_view::npos) throw DebugError("name a state with its class: 'break state Class.State'");
  entry.type = ClassId(indexNamed(module.classes, "class", subject.substr(0, dot)));
  entry.state = indexNamed(module.classes[entry.type].states, "state", subject.substr(dot + 1));
  // A condition names the entity's fields as the class's own code would, but none of that code's locals.
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    if (function.owner == entry.type && !function.native && !entry.frame.function)
      entry.frame = {.function = id, .pc = kNone};
  }
  entry.own = compileSite(entry.breakpoint, &entry.frame);
}

void Breakpoints::resolveWatch(Entry& entry, const debug::Call* call) const {
  std::string& subject = entry.breakpoint.subject;
  entry.watched = expressions_.compile(SnippetKind::Expression, subject, call);
  if (!entry.watched.framed) return;
  // What needs no frame is watched everywhere, and what needs only `self` wherever its class's name can stand for it.
  const bool namesLocal = std::ranges::any_of(inspector().localsOf(*call), [&](const debug::Named& local) {
    return local.name != "self" && mentions(subject, local.name);
  });
  entry.frame = *call;
  entry.self = inspector().selfOf(*call);
  std::vector<std::string> spellings{subject};
  if (const std::optional<View::Actor> self = player_.machine().view().entity(entry.self)) {
    const std::string_view prefix = subject.starts_with("self.") ? "self." : "";
    spellings.insert(spellings.begin(), fmt::format("{}.{}", self->name, subject.substr(prefix.size())));
  }
  for (const std::string& spelling : namesLocal ? std::vector<std::string>() : spellings) {
    if (!player_.snippets().compile(SnippetKind::Expression, spelling, player_.snippetScope()).snippet) continue;
    entry.watched = expressions_.compile(SnippetKind::Expression, spelling, nullptr);
    subject = spelling;
    return;
  }
  if (!inspector().stillRuns(*call, 0)) throw DebugError("a local can be watched only while its routine runs");
}

void Breakpoints::resolve(Entry& entry, const debug::Call* call) const {
  entry.passes = Passes(entry.breakpoint.passes);
  switch (entry.breakpoint.kind) {
    case Breakpoint::Kind::Line: return resolveLine(entry);
    case Breakpoint::Kind::State: return resolveState(entry);
    case Breakpoint::Kind::Routine: return resolveRoutine(entry);
    case Breakpoint::Kind::Watch: resolveWatch(entry, call); break;
    case Breakpoint::Kind::Event: break;
  }
  entry.own = compileSite(entry.breakpoint, entry.watched.framed ? call : nullptr);
}

Breakpoint Breakpoints::add(Breakpoint wanted, const debug::Call* call) {
  Entry entry{std::move(wanted)};
  resolve(entry, call);
  if (entry.breakpoint.kind == Breakpoint::Kind::Watch) entry.last = watchedValue(entry);
  if (entry.breakpoint.number == 0) entry.breakpoint.number = nextNumber_++;
  return entries_.emplace_back(std::move(entry)).breakpoint;
}

bool Breakpoints::remove(u32 number) {
  return std::erase_if(entries_, [&](const Entry& entry) { return entry.breakpoint.number == number; }) > 0;
}

bool Breakpoints::isFramed(u32 number) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.breakpoint.number == number && entry.watched.framed; });
}

std::vector<Breakpoint> Breakpoints::all() const {
  std::vector<Breakpoint> list;
  for (const Entry& entry : entries_) list.push_back(entry.breakpoint);
  return list;
}

std::vector<std::string> Breakpoints::resolveAgain() {
  std::vector<std::string> lost;
  for (const Entry& old : std::exchange(entries_, {})) {
    try {
      Entry entry{old.breakpoint};
      resolve(entry, nullptr);
      entries_.push_back(std::move(entry));
    } catch (const DebugError& error) {
      lost.push_back(fmt::format("Deleted {}, {}: {}", old.breakpoint.number, old.breakpoint.describe(), error.what()));
    }
  }
  return lost;
}

std::optional<Value> Breakpoints::watchedValue(const Entry& entry) {
  if (entry.watched.framed && !inspector().stillRuns(entry.frame, entry.self)) return std::nullopt;
  try {
    return expressions_.evaluate(entry.watched, &entry.frame);
  } catch (const DebugError&) {
    return std::nullopt;  // Such as the field of an entity that doesn't exist yet.
  }
}

void Breakpoints::remember(const Moment& moment, u64 tick) {
  economy_.see(player_.machine(), moment, tick);
  if (moment.kind != Moment::Kind::Statement && moment.kind != Moment::Kind::Action) return;
  recent_.resize(std::max(inspector().depth(), 1U));
  recent_.back() = {tick, moment};
}

// Since the last statement began, it and the rest of each caller that it has returned to have run.
Breakpoints::Recent Breakpoints::writer(const Entry& entry) {
  if (!entry.watched.framed) {
    if (std::optional<Recent> landed = economy_.writerOf(player_.machine(), entry.watched.snippet)) return *landed;
  }
  const u32 depth = std::max(inspector().depth(), 1U);
  for (std::size_t at = recent_.size(); at-- > 0;) {
    const Moment& moment = recent_[at].moment;
    const bool known = moment.kind == Moment::Kind::Action || moment.function;
    if (known && (at < depth || !moment.function || inspector().writes(moment))) return recent_[at];
  }
  return recent_.empty() ? Recent() : recent_.back();
}

void Breakpoints::begin(const Moment* moment, u64 tick) {
  for (Recent& recent : recent_) recent.tick = 0;
  economy_.forget();
  if (moment != nullptr) remember(*moment, tick);
  for (Entry& entry : entries_) {
    if (entry.breakpoint.kind == Breakpoint::Kind::Watch) entry.last = watchedValue(entry);
  }
}

const Breakpoints::Site* Breakpoints::siteAt(const Entry& entry, const Moment& moment) const {
  const Machine& machine = player_.machine();
  const Breakpoint& breakpoint = entry.breakpoint;
  if (breakpoint.kind == Breakpoint::Kind::Event) {
    // An event that reaches a handler has stopped the game once already.
    const bool sent = moment.kind == Moment::Kind::Message &&
                      equalIgnoringCase(machine.module().messages[MessageId(moment.index)].name, breakpoint.subject) &&
                      inspector().eventBehind(MessageId(moment.index)) != breakpoint.subject;
    return sent || (moment.kind == Moment::Kind::Event && moment.event == breakpoint.subject) ? &entry.own : nullptr;
  }
  if (moment.kind == Moment::Kind::State) {
    const bool entered = entry.type && moment.index == entry.state &&
                         expands(machine.module(), machine.view().entity(moment.entity).value().type, entry.type);
    return entered ? &entry.own : nullptr;
  }
  if (moment.kind == Moment::Kind::Action && entry.actions.contains(moment.index))
    return &entry.actions.at(moment.index);
  const auto found = entry.sites.find(moment.function);
  return found != entry.sites.end() && found->second.statement == moment.index ? &found->second : nullptr;
}

std::string Breakpoints::messageOf(const Site& site, const debug::Call& call) {
  std::string text;
  for (const auto& [before, expression] : site.message) {
    text += before;
    try {
      if (expression) text += toText(expressions_.evaluate(*expression, &call));
    } catch (const DebugError& error) {
      text += fmt::format("({})", error.what());
    }
  }
  return text;
}

bool Breakpoints::stops(Entry& entry, const Site& site, const debug::Call& call, bool again, std::string& note) {
  try {
    if (site.condition && expressions_.evaluate(*site.condition, &call).integer == 0) return false;
  } catch (const DebugError& error) {
    note = fmt::format("The condition of breakpoint {} failed: {}", entry.breakpoint.number, error.what());
    return true;
  }
  if (!entry.passes.count(player_.machine().state(), again)) return false;
  if (site.message.empty()) return true;
  if (!again) log(messageOf(site, call));
  return false;
}

std::optional<Breakpoints::Hit> Breakpoints::hit(const Moment* moment, u64 tick, bool again) {
  std::optional<Hit> found;
  bool watching = false;
  for (Entry& entry : entries_) {
    std::string note;
    if (entry.breakpoint.kind != Breakpoint::Kind::Watch) {
      const Site* site = moment != nullptr ? siteAt(entry, *moment) : nullptr;
      if (site == nullptr) continue;
      const debug::Call call = entry.type ? debug::Call{.function = entry.frame.function, .self = moment->entity}
                                          : debug::Call{.frame = inspector().depth() - 1};
      if (stops(entry, *site, call, again, note))
        found = Hit{tick, entry.breakpoint.number, false, found ? found->note : note};
      continue;
    }
    watching = true;
    const std::optional<Value> old = std::exchange(entry.last, watchedValue(entry));
    if (!old || !entry.last || *old == *entry.last || shown(*old) == shown(*entry.last)) continue;  // Texts, for NaN.
    if (!stops(entry, entry.own, entry.frame, again, note)) continue;
    const Recent cause = writer(entry);
    note += fmt::format("{}Watch {}: {}\n  old value = {}\n  new value = {}", note.empty() ? "" : "\n",
                        entry.breakpoint.number, entry.breakpoint.subject, shown(*old), shown(*entry.last));
    const bool known = cause.moment.function || cause.moment.kind == Moment::Kind::Action;
    const Location place = known ? inspector().locationOf(cause.moment) : Location();
    if (place.file != kNone)
      note += fmt::format("\n  written at {}:{}", player_.machine().module().files[place.file].path, place.line);
    if (!found) found = Hit{cause.tick, entry.breakpoint.number, true, "", place};
    found->note += (found->note.empty() ? "" : "\n") + note;
  }
  if (watching && moment != nullptr) remember(*moment, tick);
  if (moment == nullptr) economy_.forgetUnlessInFrame(player_.machine());
  return found;
}

}  // namespace fabula::cli
