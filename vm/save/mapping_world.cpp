#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/save/mapping.hpp"
#include "vm/support/text.hpp"

/// The part of Mapping that compares WORLD's entities, and the maps.
namespace fabula::save {

std::string Mapping::seedName(const std::string& name) const {
  const auto renamed = seedNames_.find(name);
  return renamed != seedNames_.end() ? renamed->second : name;
}

void Mapping::matchSeeds() {
  const std::set<std::string> declared(now.worldNames.begin(), now.worldNames.end());
  std::set<std::string> known;
  for (const std::string& name : old.worldNames) {
    const std::string renamed = renames.history({""}, name).back();
    if (declared.contains(renamed)) seedNames_[name] = renamed;
    known.insert(seedName(name));
  }
  std::vector<std::vector<u32>> ofType(module.reaTypes.size());
  for (u32 at = 0; at < module.reaWorld.size(); ++at) {
    const ReaSeed& seed = module.reaWorld[at];
    if (seed.name.empty() || !known.contains(seed.name)) ofType[seed.type.index].push_back(at);
  }
  seeds.resize(reaTypes.size());
  std::map<std::string_view, const ReaSeed*> byName;
  for (const ReaSeed& seed : module.reaWorld) byName[seed.name] = &seed;
  std::vector<OldSeeds> before(reaTypes.size());
  u32 names = 0;
  for (const SavedSeed& seed : old.seeds.value_or(std::vector<SavedSeed>())) {
    if (!seed.named) {
      before[seed.type].unnamed.insert(seed.digest);
      continue;
    }
    const auto heir = byName.find(seedName(old.worldNames[names++]));
    if (heir == byName.end()) {
      ++before[seed.type].lostNames;
    } else if (reaTypes[seed.type] && heir->second->type.index != reaTypes[seed.type].index) {
      seeds[seed.type].hazards.push_back(
          {fmt::format("WORLD's '{}' is no longer a '{}'", heir->first, old.reaTypes[seed.type].name),
           "none of the new type is created", heir->second->location});
    }
  }
  for (u32 type = 0; type < reaTypes.size(); ++type) {
    if (reaTypes[type])
      matchSeedsOf(type, std::move(before[type]), std::exchange(ofType[reaTypes[type].index], {}), declared);
  }
  for (const std::vector<u32>& ofNewType : ofType) newSeeds.insert(newSeeds.end(), ofNewType.begin(), ofNewType.end());
  std::ranges::sort(newSeeds);
}

/// Unnamed entities are told apart by their values, and failing that are counted.
void Mapping::matchSeedsOf(u32 type, OldSeeds before, const std::vector<u32>& candidates,
                           const std::set<std::string>& declared) {
  const ReaType& after = module.reaTypes[ReaTypeId(reaTypes[type].index)];
  std::multiset<u32>& lost = before.unnamed;
  u32 lostNames = before.lostNames, newNames = 0;
  // Where the types of the old names aren't known, any may have been of this one.
  for (const std::string& name : old.seeds ? std::vector<std::string>() : old.worldNames)
    lostNames += declared.contains(seedName(name)) ? 0 : 1;
  std::vector<u32> fields;
  for (const Target& field : reaTypes[type].variables) fields.push_back(field.index);
  std::vector<u32> unnamed, added;
  for (const u32 at : candidates) {
    const ReaSeed& seed = module.reaWorld[at];
    (seed.name.empty() ? unnamed : newSeeds).push_back(at);
    if (!seed.name.empty()) {
      ++newNames;
    } else if (const auto same = lost.find(digestOf(seed, fields)); same != lost.end()) {
      lost.erase(same);
    } else if (old.seeds) {
      added.push_back(at);
    }
  }
  SeedsTarget& target = seeds[type];
  const auto hazard = [&](std::string message, std::string remedy) {
    target.hazards.push_back({std::move(message), std::move(remedy), module.reaWorld[candidates.back()].location});
  };
  const std::size_t edited = std::min(lost.size(), added.size());
  const auto alike = [&](u32 at) { return module.reaWorld[at].values == module.reaWorld[added[0]].values; };
  if ((newNames > 0 && lostNames + lost.size() > edited) || (lostNames > 0 && added.size() > edited)) {
    hazard(
        fmt::format("WORLD has lost one '{}' and gained another, which may be the same under another name", after.name),
        "the new one is created, and the old one stays");
  } else if (edited > 0 && added.size() > edited && !std::ranges::all_of(added, alike)) {
    hazard(fmt::format("WORLD's new '{}' can't be told from those whose values have changed", after.name),
           "the last are taken for the new ones");
  }
  newSeeds.insert(newSeeds.end(), added.begin() + static_cast<std::ptrdiff_t>(edited), added.end());

  std::erase_if(unnamed, [&](u32 at) { return std::binary_search(added.begin() + edited, added.end(), at); });
  target.values.resize(after.columns.size());
  for (u32 field = 0; field < after.columns.size() && !unnamed.empty(); ++field) {
    if (std::ranges::count(fields, field) > 0) continue;
    const Value& first = module.reaWorld[unnamed[0]].values[field];
    if (std::ranges::all_of(unnamed, [&](u32 at) { return module.reaWorld[at].values[field] == first; })) {
      target.values[field] = first;
    } else {
      hazard(fmt::format("the new field '{}.{}' differs among WORLD's unnamed entities, which a save can't tell apart",
                         after.name, after.columns[field].name),
             "it starts from zero");
    }
  }
}

/// Scripts hold a map's name as a text like any other, so that is what a rename changes and a loss is seen in.
void Mapping::matchMaps() {
  const auto has = [](const std::vector<Named>& rows, const std::string& name) {
    return std::ranges::count(rows, name, &Named::name) > 0;
  };
  std::vector<Named> before = old.maps.value_or(std::vector<Named>());
  for (const Binding& rename : old.maps ? std::vector<Binding>() : module.renames) before.push_back({rename.name});
  for (const Named& map : before) {
    const std::string renamed = renames.history({""}, map.name).back();
    const bool kept = has(*now.maps, renamed);
    if (kept ? renamed == map.name : has(*now.maps, map.name) || !old.maps) continue;
    TextTarget& target = mapNames[map.name] = {kept ? renamed : map.name};
    if (!kept) {
      target.hazards = {{fmt::format("the map '{}' is gone", map.name), "texts go on naming it"}};
    } else if (!has(*now.maps, map.name) && std::ranges::count(module.texts, map.name) > 0) {
      target.hazards = {{fmt::format("the map '{}' is now '{}', but the game still has the text {} as well", map.name,
                                     renamed, jsonString(map.name)),
                         "each saved text that is the old name becomes the new"}};
    }
  }
}

}  // namespace fabula::save
