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

std::set<std::string> namesIn(const Schema& schema) {
  std::set<std::string> names(schema.otherNames.begin(), schema.otherNames.end());
  names.insert(schema.worldNames.begin(), schema.worldNames.end());
  const auto add = [&](const std::string& scope, const auto& rows) {
    for (const auto& row : rows) names.insert(within(scope, row.name));
  };
  for (const auto* rows : {&schema.verbs, &schema.rooms, &schema.things, &schema.conditions}) add("", *rows);
  add("", schema.maps.value_or(std::vector<Named>()));
  add("", schema.globals);
  add("", schema.scripts);
  for (const Named& thing : schema.things) names.insert(lastPart(thing.name));
  for (const SavedType& type : schema.types) {
    names.insert(type.name);
    add(type.name, type.members);
  }
  for (const auto* classes : {&schema.classes, &schema.reaTypes}) {
    for (const SavedClass& type : *classes) {
      names.insert(type.name);
      add(type.name, type.states);
      for (const Field& field : type.variables) names.insert(within(type.name, within(field.state, field.name)));
    }
  }
  for (const Routine& routine : schema.routines) {
    for (const Mark& mark : routine.outline) {
      add(scopeOf(schema, routine), mark.locals);
      if (mark.what == "waitEvent") names.insert(mark.names.begin(), mark.names.end());
    }
  }
  return names;
}

}  // namespace

Renames::Renames(const std::vector<Binding>& declared, const Schema& saved) {
  for (const Binding& rename : declared) qualified_[rename.name] = rename.value;
  for (const Binding& known : saved.renames) {
    if (const auto same = qualified_.find(known.name); same != qualified_.end() && same->second == known.value) {
      qualified_.erase(same);
    }
  }
  if (!qualified_.empty()) taken_ = namesIn(saved);
  for (const auto& [from, to] : qualified_) {
    const std::string scope = from.substr(0, from.rfind('.') + 1);
    bare_[lastPart(from)] = {lastPart(to), taken_.contains(scope + lastPart(to))};
    given_.insert(lastPart(to));
  }
}

bool Renames::wasTaken(const std::vector<std::string>& scopes, const std::string& name) const {
  return std::ranges::any_of(scopes, [&](const std::string& scope) { return taken_.contains(within(scope, name)); });
}

std::vector<std::string> Renames::scopesOf(const std::string& was, const std::string& is) const {
  return {was, taken_.contains(is) ? was : is};
}

std::vector<std::string> Renames::spellingsOf(const std::vector<std::string>& scopes) const {
  std::vector<std::string> all;
  for (const std::string& scope : qualified_.empty() ? std::vector<std::string>() : scopes) {
    std::vector<std::string> spellings{""};
    for (std::size_t begin = 0, end = 0; begin < scope.size(); begin = end + 1) {
      end = std::min(scope.find('.', begin), scope.size());
      const std::string own = scope.substr(begin, end - begin);
      std::vector<std::string> names = follow(spellings, own);
      // What is renamed under such a name belongs to the one who had it.
      std::erase_if(names, [&](const std::string& name) { return name != own && wasTaken(spellings, name); });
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

std::vector<std::string> Renames::follow(const std::vector<std::string>& scopes, const std::string& name) const {
  std::vector<std::string> names{name};
  for (std::size_t at = 0; at < names.size(); ++at) {
    for (const std::string& scope : scopes) {
      const auto found = qualified_.find(within(scope, names[at]));
      if (found == qualified_.end()) continue;
      const std::string next = scope.empty() ? found->second : lastPart(found->second);
      if (std::ranges::find(names, next) == names.end()) names.push_back(next);
    }
  }
  const auto end =
      std::find_if(names.begin() + 1, names.end(), [&](const std::string& one) { return wasTaken(scopes, one); });
  if (end != names.end()) std::rotate(names.begin(), end + 1, names.end());
  return names;
}

std::string Renames::latest(const std::string& name) const {
  std::string current = name;
  for (std::size_t steps = 0; steps < bare_.size(); ++steps) {
    const auto found = bare_.find(current);
    if (found == bare_.end() || found->second.name == name) break;
    current = found->second.name;
    if (found->second.ends) break;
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
