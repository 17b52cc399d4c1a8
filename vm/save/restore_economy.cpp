#include <fmt/core.h>

#include <algorithm>

#include "vm/save/restorer.hpp"

/// The part of Restorer that puts the REA world back.
namespace fabula::save {

/// A save that doesn't list WORLD's entities shows a new one only by holding too few, where none can have been removed.
void Restorer::noticeUnlistedSeeds() {
  u64 alive = 0;
  for (const SavedTable& table : saved_.tables) alive += table.serials.size();
  std::vector<u64> expected(module_.reaTypes.size());
  for (const ReaSeed& seed : module_.reaWorld) ++expected[seed.type.index];
  for (const u32 added : mapping_.newSeeds) --expected[module_.reaWorld[added].type.index];
  for (const ReaRule& rule : module_.reaRules) {
    if (rule.kind == ReaRule::Kind::Remove && alive < saved_.created) expected[rule.source.index] = 0;
  }
  for (std::size_t table = 0; table < saved_.tables.size(); ++table) {
    const ReaTypeId type(mapping_.reaTypes[table].index);
    if (!type) continue;
    const ReaType& now = module_.reaTypes[type];
    const SavedTable& saved = saved_.tables[table];
    if (saved.serials.size() < expected[type.index]) {
      meet(
          {{fmt::format("WORLD has gained an unnamed '{}', and a save of the first release can't tell which", now.name),
            "it isn't created", now.location}});
    }
    // One that WORLD made without a name may have been given one since.
    for (const u32 added : mapping_.newSeeds) {
      const auto row = std::ranges::lower_bound(saved.serials, added + 1);
      if (module_.reaWorld[added].type != type || row == saved.serials.end() || *row != added + 1) continue;
      const auto unnamed = [&](const ReaSeed& seed) { return seed.type == type && seed.name.empty(); };
      if (saved.names[row - saved.serials.begin()] == 0 &&
          std::ranges::count(saved.names, 0) > std::ranges::count_if(module_.reaWorld, unnamed)) {
        meet({{fmt::format("WORLD's '{}' may be one that had no name", module_.reaWorld[added].name),
               "the new one is created, and the old one stays", module_.reaWorld[added].location}});
      }
    }
  }
}

void Restorer::createReaEntities() {
  struct Row {
    u64 serial;
    u32 table, row, number;
  };
  std::vector<Row> rows;
  u32 count = 0;
  for (u32 table = 0; table < saved_.tables.size(); ++table) {
    const Slots& serials = saved_.tables[table].serials;
    const bool kept = !serials.empty() && reach(mapping_.reaTypes[table]) != kNone;
    for (u32 row = 0; row < serials.size(); ++row) {
      ++count;
      if (kept) rows.push_back({serials[row], table, row, count});
    }
  }
  std::ranges::sort(rows, {}, &Row::serial);
  require(std::ranges::adjacent_find(rows, {}, &Row::serial) == rows.end());

  if (!saved_.schema.seeds) noticeUnlistedSeeds();
  for (const SeedsTarget& target : mapping_.seeds) meet(target.hazards);
  std::map<std::string, const ReaSeed*> declared;
  for (const ReaSeed& seed : module_.reaWorld) declared[seed.name] = &seed;
  std::vector<bool> spawned(module_.reaTypes.size());
  for (const ReaRule& rule : module_.reaRules) {
    if (rule.kind == ReaRule::Kind::Spawn) spawned[rule.spawned.index] = true;
  }
  for (const Function& function : module_.functions) {
    for (const Instruction& in : function.code) {
      if (in.op == Op::ReaSpawn) spawned[in.b] = true;
    }
  }
  const u64 seedCount = saved_.schema.seeds ? saved_.schema.seeds->size() : module_.reaWorld.size();
  std::vector<ReaSeed> seeds;
  std::set<std::string> present;
  for (const Row& row : rows) {
    const u64 name = saved_.tables[row.table].names[row.row];
    const ReaTypeId type(mapping_.reaTypes[row.table].index);
    ReaSeed& seed =
        seeds.emplace_back(ReaSeed{name == 0 ? "" : mapping_.seedName(saved_.objects[name - 1].text), type});
    // A new field of one of WORLD's entities starts as WORLD has it; the saved fields are written over these.
    if (seed.name.empty()) {
      if (row.serial <= seedCount || !spawned[type.index]) seed.values = mapping_.seeds[row.table].values;
    } else {
      const auto same = declared.find(seed.name);
      if (same != declared.end() && same->second->type == type) seed.values = same->second->values;
      require(present.insert(seed.name).second);
    }
    seed.values.resize(module_.reaTypes[type].columns.size());
  }
  for (const u32 added : mapping_.newSeeds) {
    const ReaSeed& seed = module_.reaWorld[added];
    if (seed.name.empty() || present.insert(seed.name).second) seeds.push_back(seed);
  }
  // WORLD may name an entity that has been removed since.
  std::map<std::string, ReaTypeId> types;
  for (const ReaSeed& seed : seeds) types[seed.name] = seed.type;
  const auto gone = [&](const Value& value) {
    if (value.kind != Value::Kind::Name) return false;
    return !present.contains(value.text) || !declared.contains(value.text) ||
           declared[value.text]->type != types[value.text];
  };
  for (ReaSeed& seed : seeds) {
    for (Value& value : seed.values) {
      std::erase_if(value.items, gone);
      if (gone(value)) value = {};
    }
  }

  const std::vector<Slot> handles = runtime_.economy.add(seeds);
  reaEntities_.assign(count + 1, 0);
  auto& [tables, entries, firstFree, created, byName, namesUsed, frame, sums, hasRemoved] =
      state_.economy;  // `add` keeps the rest.
  created = saved_.created;
  for (std::size_t at = 0; at < handles.size(); ++at) {
    const HandleEntry& entry = *state_.economy.find(handles[at]);
    tables[entry.type].serials[entry.row] = at < rows.size() ? rows[at].serial : ++created;
    if (at < rows.size()) reaEntities_[rows[at].number] = handles[at];
  }
}

void Restorer::restoreTables() {
  for (std::size_t table = 0; table < saved_.tables.size(); ++table) {
    const SavedTable& saved = saved_.tables[table];
    const ClassTarget& target = mapping_.reaTypes[table];
    if (!target || saved.serials.empty()) continue;
    const ReaTypeId type(target.index);
    auto& [handles, serials, names, columns, removed, firstLive] = state_.economy.tables[type];
    const Slots* from = saved.columns.data();
    for (std::size_t at = 0; at < target.variables.size(); ++at) {
      const TypeId field = saved_.schema.reaTypes[table].variables[at].type;
      std::vector<u64> value(slotCount(mapping_.oldTypes, field));
      const u32 index = reach(target.variables[at]);
      for (std::size_t row = 0; index != kNone && row < saved.serials.size(); ++row) {
        for (std::size_t slot = 0; slot < value.size(); ++slot) value[slot] = from[slot][row];
        Column* first = &columns[module_.reaTypes[type].columns[index].slot];
        assign(field, value.data(), [first, row](u32 slot) -> Slot& { return first[slot][row]; });
      }
      from += value.size();
    }
  }
}

}  // namespace fabula::save
