#include "cli/report/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/source/render.hpp"
#include "vm/analysis/net.hpp"

namespace fabula::cli {
namespace {

/// In the order of their code. A statement without code can't be reached, and so isn't counted.
std::vector<u32> markedStatements(const Function& function) {
  std::vector<u32> marked;
  for (const Instruction& instruction : function.code) {
    if (instruction.op == Op::Statement) marked.push_back(instruction.a);
  }
  return marked;
}

/// Rounded down, so that 100% means all.
std::string share(std::string_view title, std::size_t reached, std::size_t all) {
  return fmt::format("{}: {} of {} reached ({}%)\n", title, reached, all, reached * 100 / all);
}

/// "3-5, 9": a range runs on over lines that hold no code.
std::string missedRanges(const std::map<u32, u64>& lines) {
  const auto missed = [](const auto& line) { return line.second == 0; };
  std::string text;
  for (auto first = std::ranges::find_if(lines, missed); first != lines.end();) {
    const auto end = std::find_if_not(first, lines.end(), missed);
    text += fmt::format("{}{}", text.empty() ? "" : ", ", first->first);
    if (std::next(first) != end) text += fmt::format("-{}", std::prev(end)->first);
    first = std::find_if(end, lines.end(), missed);
  }
  return text;
}

/// LCOV has no escapes: a record ends with its line, and a function's name at a comma.
std::string lcovName(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return letter == ',' || letter == '\n' || letter == '\r'; }, ' ');
  return name;
}

}  // namespace

Coverage::Coverage(const Module& module) : module_(module), actions_(module.reaActions.size()) {
  for (const Function& function : module.functions) statements_.emplace_back(function.statements.size());
  for (const Class& type : module.classes) {
    for (u32 index = 0; index < type.states.size(); ++index) {
      const ClassState& state = type.states[index];
      const bool inherited = type.parent && index < module.classes[type.parent].states.size() &&
                             module.classes[type.parent].states[index].location == state.location;
      if (!inherited && isOwn(state.location)) states_[state.location].name = type.name + "." + state.name;
    }
  }
  for (const Condition& condition : module.conditions) {
    if (condition.kind != Condition::Kind::Never && isOwn(condition.location))
      endings_[condition.location].name = condition.name;
  }
}

bool Coverage::isOwn(Location location) const {
  return location.file < module_.files.size() && !module_.files[location.file].library && location.line > 0;
}

bool Coverage::statement(FunctionId function, u32 statement) {
  if (statements_.has(function)) ++statements_[function][statement];
  return false;
}

bool Coverage::stateEntered(Slot entity, u32 state) {
  const std::vector<ClassState>& states = module_.classes[machine_->view().entity(entity).value().type].states;
  const auto found = state < states.size() ? states_.find(states[state].location) : states_.end();
  if (found != states_.end()) ++found->second.hits;
  return false;
}

bool Coverage::action(ReaActionId action) {
  if (!machine_->view().economy().sources(action).empty()) ++actions_[action];
  return false;
}

void Coverage::reachEnding(std::string_view name) {
  for (auto& [location, ending] : endings_) ending.hits += ending.name == name ? 1 : 0;
}

std::vector<Coverage::Lines> Coverage::lines() const {
  std::vector<Lines> files(module_.files.size());
  const auto add = [&](Location location, u64 hits) {
    if (isOwn(location)) files[location.file][location.line] = std::max(files[location.file][location.line], hits);
  };
  std::set<Location> nevers;
  for (const Condition& condition : module_.conditions) {
    if (condition.kind == Condition::Kind::Never) nevers.insert(condition.location);
  }
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    // The line of an ending or a script counts as reached when that is, not whenever its condition is tested.
    if (function.kind == Function::Kind::Test && !nevers.contains(function.location)) continue;
    for (const u32 index : markedStatements(function)) add(function.statements[index].location, statements_[id][index]);
  }
  for (const ReaActionId id : module_.reaActions.ids()) add(module_.reaActions[id].location, actions_[id]);
  for (const auto& [location, count] : routines()) add(location, count.hits);
  for (const auto& [location, count] : states_) add(location, count.hits);
  for (const auto& [location, count] : endings_) add(location, count.hits);
  return files;
}

Coverage::Counts Coverage::routines() const {
  Counts counts;
  std::set<std::string> names;
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    const std::vector<u32> marked = markedStatements(function);
    const bool isExpression = function.kind == Function::Kind::Test || function.kind == Function::Kind::Initializer ||
                              function.kind == Function::Kind::Rule;
    if (isExpression || marked.empty() || !isOwn(function.location)) continue;
    std::string name = lcovName(qualifiedName(module_, function));
    if (!names.insert(name).second) name += fmt::format("@{}:{}", function.location.line, function.location.column);
    u32 last = function.location.line;
    for (const u32 index : marked) last = std::max(last, function.statements[index].location.line);
    counts[function.location] = {std::move(name), statements_[id][marked.front()], last};
  }
  return counts;
}

Coverage::Counts Coverage::options() const {
  Counts counts;
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    for (u32 pc = 0; pc < function.code.size(); ++pc) {
      if (function.code[pc].op != Op::Statement) continue;
      const u32 index = function.code[pc].a;
      const Statement& statement = function.statements[index];
      if (statement.kind != Statement::Kind::Option || !isOwn(statement.location)) continue;
      counts[statement.location] = {statementLabel(module_, function, pc), statements_[id][index]};
    }
  }
  return counts;
}

std::string Coverage::lcov() const {
  const std::vector<Lines> files = lines();
  // LCOV's readers refuse a line that was reached inside a routine that wasn't, or with none of its branches taken. So
  // a routine that shares a line with other code may have to go, and a choice that was left open gains a branch.
  Counts allRoutines = routines(), allOptions = options();
  std::erase_if(allRoutines, [&](const auto& routine) {
    const Lines& all = files[routine.first.file];
    return routine.second.hits == 0 &&
           std::any_of(all.lower_bound(routine.first.line), all.upper_bound(routine.second.lastLine),
                       [](const auto& line) { return line.second > 0; });
  });
  std::map<Location, u64> chosen;
  for (const auto& [location, count] : allOptions) chosen[{location.file, location.line, kNone}] += count.hits;
  for (const auto& [end, hits] : chosen) {
    if (const u64 reached = files[end.file].at(end.line); hits == 0 && reached > 0) allOptions[end].hits = reached;
  }
  std::string text;
  // Writes a record for each of the file's counts, then how many there are, and how many were hit.
  const auto section = [&](const Counts& counts, u32 file, std::string_view tag, const auto& record) {
    std::size_t found = 0, hit = 0;
    for (auto at = counts.lower_bound({file}); at != counts.end() && at->first.file == file; ++at) {
      text += record(at->first, at->second, found++);
      hit += at->second.hits > 0 ? 1 : 0;
    }
    text += fmt::format("{0}F:{1}\n{0}H:{2}\n", tag, found, hit);
  };
  for (u32 file = 0; file < files.size(); ++file) {
    if (files[file].empty()) continue;
    text += fmt::format("TN:\nSF:{}\n", printable(module_.files[file].path));
    section(allRoutines, file, "FN", [&](Location location, const Count& count, std::size_t) {
      return fmt::format("FN:{0},{3},{1}\nFNDA:{2},{1}\n", location.line, count.name, count.hits, count.lastLine);
    });
    section(allOptions, file, "BR", [](Location location, const Count& count, std::size_t index) {
      return fmt::format("BRDA:{},0,{},{}\n", location.line, index, count.hits);
    });
    for (const auto& [line, hits] : files[file]) text += fmt::format("DA:{},{}\n", line, hits);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", files[file].size(),
                        std::ranges::count_if(files[file], [](const auto& line) { return line.second > 0; }));
  }
  return text;
}

std::string Coverage::summarise(std::string_view title, const Counts& counts) const {
  std::string missed;
  std::size_t reached = 0;
  for (const auto& [location, count] : counts) {
    reached += count.hits > 0 ? 1 : 0;
    if (count.hits > 0) continue;
    missed += fmt::format("  not reached: {}:{}: {}\n", module_.files[location.file].path, location.line,
                          printable(count.name));
  }
  return counts.empty() ? "" : share(title, reached, counts.size()) + missed;
}

std::string Coverage::summary() const {
  const std::vector<Lines> files = lines();
  std::string missed;
  std::size_t reached = 0, all = 0;
  for (std::size_t file = 0; file < files.size(); ++file) {
    all += files[file].size();
    for (const auto& [line, hits] : files[file]) reached += hits > 0 ? 1 : 0;
    const std::string ranges = missedRanges(files[file]);
    if (!ranges.empty()) missed += fmt::format("  not reached: {}:{}\n", module_.files[file].path, ranges);
  }
  return (all == 0 ? "" : share("Lines", reached, all) + missed) + summarise("Options", options()) +
         summarise("States", states_) + summarise("Endings", endings_);
}

}  // namespace fabula::cli
