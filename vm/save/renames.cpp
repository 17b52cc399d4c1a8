#include "vm/save/renames.hpp"

#include <algorithm>
#include <utility>

#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

std::string lastPart(const std::string& name) { return name.substr(name.rfind('.') + 1); }
std::string within(const std::string& scope, const std::string& name) {
  return scope.empty() ? name : scope + '.' + name;
}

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

std::vector<std::string> Renames::spellingsOf(const std::vector<std::string>& scopes) const {
  std::vector<std::string> all;
  for (const std::string& scope : qualified_.empty() ? std::vector<std::string>() : scopes) {
    std::vector<std::string> spellings{""};
    for (std::size_t begin = 0, end = 0; begin < scope.size(); begin = end + 1) {
      end = std::min(scope.find('.', begin), scope.size());
      const std::vector<std::string> names = follow(spellings, scope.substr(begin, end - begin));
      for (const std::string& outer : std::exchange(spellings, {})) {
        for (const std::string& name : names) spellings.push_back(within(outer, name));
      }
    }
    all.insert(all.end(), spellings.begin(), spellings.end());
  }
  return all;
}

std::vector<std::string> Renames::history(const std::vector<std::string>& scopes, const std::string& name) const {
  return follow(spellingsOf(scopes), name);
}

std::vector<std::string> Renames::follow(const std::vector<std::string>& spellings, const std::string& name) const {
  std::vector<std::string> names{name};
  for (std::size_t at = 0; at < names.size(); ++at) {
    for (const std::string& scope : spellings) {
      const auto found = qualified_.find(within(scope, names[at]));
      if (found == qualified_.end()) continue;
      const std::string next = scope.empty() ? found->second : lastPart(found->second);
      if (std::ranges::find(names, next) == names.end()) names.push_back(next);
      if (last_.contains(found->first)) return names;
    }
  }
  return names;
}

void Renames::endChainsAmong(const std::vector<std::string>& scopes, const std::set<std::string>& names) {
  for (const std::string& scope : spellingsOf(scopes)) {
    for (const std::string& name : names) {
      const auto found = qualified_.find(within(scope, name));
      if (found == qualified_.end() || !names.contains(scope.empty() ? found->second : lastPart(found->second)))
        continue;
      last_.insert(found->first);
      lastBare_.insert(lastPart(name));
    }
  }
}

bool Renames::mayMeanAnother(const std::string& name) const {
  return !qualified_.contains(name) &&
         std::ranges::count(bare_, name, &std::pair<const std::string, std::string>::second) == 0;
}

std::string Renames::latest(const std::string& name) const {
  std::string current = name;
  for (std::size_t steps = 0; steps < bare_.size(); ++steps) {
    const auto found = bare_.find(current);
    if (found == bare_.end() || found->second == name) break;
    if (lastBare_.contains(std::exchange(current, found->second))) break;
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
