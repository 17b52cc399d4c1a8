#include "vm/save/renames.hpp"

#include <algorithm>

#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

std::string lastPart(const std::string& name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

Renames::Renames(const std::vector<Binding>& declared, const std::vector<Binding>& alreadyKnown) {
  for (const Binding& rename : declared) qualified_[rename.name] = rename.value;
  for (const Binding& known : alreadyKnown) {
    if (const auto same = qualified_.find(known.name); same != qualified_.end() && same->second == known.value) {
      qualified_.erase(same);
    }
  }
  for (const auto& [from, to] : qualified_) bare_[lastPart(from)] = lastPart(to);
}

std::vector<std::string> Renames::history(const std::vector<std::string>& scopes, const std::string& name) const {
  std::vector<std::string> names{name};
  for (std::size_t at = 0; at < names.size() && !qualified_.empty(); ++at) {
    for (const std::string& scope : scopes) {
      const auto found = qualified_.find(scope.empty() ? names[at] : scope + '.' + names[at]);
      if (found == qualified_.end()) continue;
      const std::string next = scope.empty() ? found->second : lastPart(found->second);
      if (std::ranges::find(names, next) == names.end()) names.push_back(next);
    }
  }
  return names;
}

std::string Renames::latest(const std::string& name) const {
  std::string current = name;
  for (std::size_t steps = 0; steps < bare_.size(); ++steps) {
    const auto found = bare_.find(current);
    if (found == bare_.end() || found->second == name) break;
    current = found->second;
  }
  return current;
}

void NameIndex::add(const std::string& name, u32 index) {
  rows_.emplace(name, index);
  spellings_.emplace(asciiLower(name), name);
}

u32 NameIndex::take(const std::vector<std::string>& history) {
  for (auto name = history.rbegin(); name != history.rend(); ++name) {
    const auto row = rows_.lower_bound(*name);
    if (row == rows_.end() || row->first != *name) continue;
    const u32 index = row->second;
    rows_.erase(row);
    return index;
  }
  return kNone;
}

u32 NameIndex::takeIgnoringCase(const std::string& name) {
  for (auto [spelling, end] = spellings_.equal_range(asciiLower(name)); spelling != end; ++spelling) {
    if (const u32 index = take({spelling->second}); index != kNone) return index;
  }
  return kNone;
}

}  // namespace fabula::save
