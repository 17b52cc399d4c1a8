// The net of the REA economy: a place for each field, and a transition for each action and rule.

#include <algorithm>
#include <map>

#include "vm/analysis/net.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

using Kind = Net::Transition::Kind;

struct Arcs {
  std::vector<u32> inputs, outputs, reads;
};

bool isSet(const Value& value) {
  return value.integer != 0 || value.point.x != 0 || value.point.y != 0 || !value.text.empty() || !value.items.empty();
}

class EconomyNet {
 public:
  explicit EconomyNet(const Module& module) : module_(module), sources_(module.reaActions.size()) {}

  Net build() {
    net_.name = "economy";
    net_.language = Language::Rea;
    if (!module_.reaTypes.empty()) net_.location = module_.reaTypes.front().location;
    for (const ReaTypeId type : module_.reaTypes.ids()) addType(type);
    for (const ReaSeed& seed : module_.reaWorld) {
      for (u32 field = 0; field < seed.values.size(); ++field) {
        if (isSet(seed.values[field])) ++net_.places[firstPlace_[seed.type] + field].tokens;
      }
    }
    for (const ReaActionId action : module_.reaActions.ids()) addAction(module_.reaActions[action], sources_[action]);
    for (const ReaRule& rule : module_.reaRules) addRule(rule);
    return std::move(net_);
  }

 private:
  void addType(ReaTypeId id) {
    const ReaType& type = module_.reaTypes[id];
    net_.groups.push_back({type.name});
    firstPlace_.add(static_cast<u32>(net_.places.size()));
    for (const ReaField& field : type.columns) {
      places_[{id, field.name}] =
          net_.addPlace({type.name + '.' + field.name, field.location, field.name, id.index, true});
    }
    for (const ReaActionId action : type.actions) sources_[action].push_back(id);
  }

  u32 placeOf(ReaTypeId type, const std::string& field) const {
    const auto found = places_.find({type, field});
    return found == places_.end() ? kNone : found->second;
  }

  void add(Net::Node node, Kind kind, Arcs arcs) {
    // What it reads and writes has an arc each way as it is.
    std::sort(arcs.outputs.begin(), arcs.outputs.end());
    std::erase_if(arcs.reads, [&](u32 place) {
      if (!std::binary_search(arcs.outputs.begin(), arcs.outputs.end(), place)) return false;
      arcs.inputs.push_back(place);
      return true;
    });
    net_.addTransition(std::move(node), kind, std::move(arcs.inputs), std::move(arcs.outputs), std::move(arcs.reads));
    const Net::Transition& added = net_.transitions.back();
    for (const auto* places : {&added.inputs, &added.outputs, &added.reads}) {
      for (const u32 place : *places) net_.places[place].detail = false;
    }
  }

  void addTransfer(const ReaTransfer& transfer, ReaTypeId source, ReaTypeId target, Arcs& arcs) const {
    const bool takes = transfer.kind == ReaTransfer::Kind::Subtract;
    (takes ? arcs.inputs : arcs.outputs).push_back(placeOf(target, transfer.field));
    const bool keeps = transfer.constant || transfer.kind == ReaTransfer::Kind::Set;
    (keeps ? arcs.reads : takes ? arcs.outputs : arcs.inputs).push_back(placeOf(source, transfer.amount.field));
  }

  void addClauses(const ReaAction& action, ReaTypeId source, ReaTypeId target, Arcs& arcs) const {
    const auto holder = [&](const std::string& field) { return placeOf(source, field) != kNone ? source : target; };
    for (const ReaTransfer& transfer : action.transfers) addTransfer(transfer, source, target, arcs);
    for (const ReaInsert& insert : action.inserts) {
      arcs.reads.push_back(placeOf(target, insert.field));
      arcs.outputs.push_back(placeOf(source, insert.list));
    }
    for (const ReaThreshold& threshold : action.thresholds) {
      arcs.reads.push_back(placeOf(holder(threshold.field), threshold.field));
      arcs.reads.push_back(placeOf(holder(threshold.level.field), threshold.level.field));
    }
    for (const ReaTransfer& output : action.outputs) {
      addTransfer(output, holder(output.amount.field), holder(output.field), arcs);
    }
  }

  void addAction(const ReaAction& action, const std::vector<ReaTypeId>& sources) {
    Arcs arcs;
    for (const ReaTypeId source : sources) {
      if (action.targetsSelf) addClauses(action, source, source, arcs);
      for (const ReaTypeId target : action.targets) addClauses(action, source, target, arcs);
    }
    const bool inward = sources.size() == 1 && std::ranges::all_of(action.targets, [&](ReaTypeId target) {
                          return target == sources.front();
                        });
    add({action.name, action.location, action.name, inward ? sources.front().index : kNone}, Kind::Action,
        std::move(arcs));
  }

  u32 placeOfSlot(ReaTypeId type, u32 slot) const {
    const std::vector<ReaField>& columns = module_.reaTypes[type].columns;
    const auto after = std::ranges::upper_bound(columns, slot, {}, &ReaField::slot);
    return firstPlace_[type] + static_cast<u32>(after - columns.begin()) - 1;
  }

  void addReads(FunctionId id, Arcs& arcs) const {
    if (!id) return;
    const Function& function = module_.functions[id];
    for (const Instruction& instruction : function.code) {
      if (instruction.op == Op::ReaLoad) {
        const ReaTypeId type(module_.types[function.registers[instruction.b]].of);
        arcs.reads.push_back(placeOfSlot(type, instruction.c));
      } else if (instruction.op == Op::ReaSum) {
        arcs.reads.push_back(placeOfSlot(ReaTypeId(instruction.b), instruction.c));
      }
    }
  }

  void addRule(const ReaRule& rule) {
    Arcs arcs;
    addReads(rule.when, arcs);
    std::string written;
    const ReaTypeId type = rule.kind == ReaRule::Kind::Spawn ? rule.spawned : rule.source;
    for (const ReaRule::Write& write : rule.writes) {
      addReads(write.value, arcs);
      arcs.outputs.push_back(firstPlace_[type] + write.field);
      written = net_.places[arcs.outputs.back()].label;
    }
    std::string label;
    switch (rule.kind) {
      case ReaRule::Kind::Assign: label = "RULE " + written; break;
      case ReaRule::Kind::Spawn: label = "SPAWN " + module_.reaTypes[type].name; break;
      case ReaRule::Kind::Remove: label = "REMOVE " + module_.reaTypes[type].name; break;
      case ReaRule::Kind::Fire: label = "FIRE " + jsonString(rule.event); break;
    }
    add({label, rule.location, label, rule.kind == ReaRule::Kind::Spawn ? kNone : type.index}, Kind::Effect,
        std::move(arcs));
  }

  const Module& module_;
  Table<ReaActionId, std::vector<ReaTypeId>> sources_;
  Table<ReaTypeId, u32> firstPlace_;
  std::map<std::pair<ReaTypeId, std::string>, u32> places_;
  Net net_;
};

}  // namespace

Net Nets::ofEconomy() const { return EconomyNet(module_).build(); }

}  // namespace fabula
