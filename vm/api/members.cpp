#include "vm/api/members.hpp"

#include <fmt/core.h>

#include "vm/api/holders.hpp"
#include "vm/events/values.hpp"

namespace fabula::api {
namespace {

template <class Row>
const Row* findIn(const Program::ByName<Row>& index, std::string_view name) {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : &found->second;
}

void findInGame(const Catalogue& catalogue, FoundMember& member) {
  if (member.kind == FABULA_METHOD) member.routines = findIn(catalogue.routines, member.name);
  if (const GlobalId* id = member.kind == FABULA_FIELD ? findIn(catalogue.globals, member.name) : nullptr)
    member.variable = &catalogue.game->module().globals[*id];
  if (const MessageId* id = member.kind == FABULA_MESSAGE ? findIn(catalogue.messages, member.name) : nullptr)
    member.index = id->index;
  if (member.routines != nullptr || member.variable != nullptr || member.index != kNone)
    member.home = FoundMember::Home::Game;
}

void findInClass(const Module& module, ClassId id, FoundMember& member) {
  const Class& type = module.classes[id];
  for (u32 at = 0; member.kind == FABULA_FIELD && at < type.variables.size(); ++at) {
    if (type.variables[at].name != member.name || type.variables[at].state != kNone) continue;
    member.index = at;
    member.variable = &type.variables[at];
  }
  for (u32 at = 0; member.kind == FABULA_METHOD && at < type.methods.size(); ++at) {
    if (module.functions[type.methods[at]].name == member.name) member.index = std::min(member.index, at);
  }
  if (member.index == kNone && (member.kind != FABULA_FIELD || member.name != "state")) return;
  member.home = FoundMember::Home::Class;
  member.type = id.index;
  for (const ClassId other : module.classes.ids()) member.holders.push_back(expands(module, other, id) ? 1 : 0);
}

std::string nameOf(const FoundMember& member) {
  return member.owner.empty() ? member.name : member.owner + "." + member.name;
}

constexpr std::array kMemberNouns{"field", "method", "message"};

[[gnu::noinline]] FabulaValue lendVariable(FabulaVM& vm, Slot entity, const Variable& variable) {
  Play& play = *vm.play;
  return vm.lent.lend({&variable, entity}, play.handles,
                      [&] { return toValue(play.runtime(), variable.type, play.slotsOf(entity, variable)); });
}

[[gnu::noinline]] void convertIntoVariable(FabulaVM& vm, Slot entity, const Variable& variable,
                                           const FabulaValue& value) {
  Play& play = *vm.play;
  requireScriptsOwn(play, variable);
  const Module& module = play.machine.module();
  const std::vector<Variable>& all =
      entity == 0 ? module.globals : module.classes[play.runtime().find(entity)->type].variables;
  // A member that was looked up in a class points into that class's list, and not into that of the entity's own.
  const auto index = entity == 0 ? &variable - all.data()
                                 : std::ranges::lower_bound(all, variable.slot, {}, &Variable::slot) - all.begin();
  vm.give({Input::Kind::SetVariable, static_cast<u32>(index), entity, "", {copyIn(value, &play.handles)}});
}

}  // namespace

FoundMember findMember(const Play& play, FabulaMemberKind kind, std::string owner, std::string name) {
  FoundMember member{kind, std::move(owner), std::move(name)};
  const Catalogue& catalogue = *play.catalogue;
  const Module& module = play.machine.module();
  if (member.owner.empty() || kind == FABULA_MESSAGE) {
    findInGame(catalogue, member);
  } else if (const ClassId* id = findIn(catalogue.classes, member.owner)) {
    findInClass(module, *id, member);
  } else if (const ReaTypeId* type = kind == FABULA_FIELD ? findIn(catalogue.reaTypes, member.owner) : nullptr) {
    if (const u32* field = findIn(catalogue.columns[*type], member.name)) {
      member.home = FoundMember::Home::Rows;
      member.type = type->index;
      member.index = *field;
    }
  }
  return member;
}

[[gnu::noinline]] void refuseMember(const Play& play, FabulaMember id, FabulaMemberKind kind) {
  if (id - 1 >= play.members.size()) misuse("this member wasn't looked up in this VM");
  const FoundMember& member = play.members[id - 1];
  if (member.kind != kind) misuse(fmt::format("{} is no {}", nameOf(member), kMemberNouns[kind]));
  refuse(fmt::format("since the reload there is no {} '{}'", kMemberNouns[kind], nameOf(member)));
}

[[gnu::noinline]] void refuseHolder(const FoundMember& member, FabulaEntity entity) {
  if (member.home == FoundMember::Home::Game) misuse(fmt::format("{} belongs to no entity: pass 0", member.name));
  if (entity == 0) misuse(fmt::format("{} needs an entity", nameOf(member)));
  refuse(fmt::format("this entity is no {}", member.owner));
}

FabulaValue readVariable(FabulaVM& vm, Slot entity, const Variable& variable) {
  FabulaValue value;
  return readPlain(variable.type, vm.play->slotsOf(entity, variable), value) ? value
                                                                             : lendVariable(vm, entity, variable);
}

FabulaValue readState(FabulaVM& vm, Slot handle) {
  const Entity& entity = *vm.play->runtime().find(handle);
  return fabula_string(
      entity.state == kNone ? "" : vm.play->machine.module().classes[entity.type].states[entity.state].name.c_str());
}

FabulaValue readCell(FabulaVM& vm, Slot row, u32 index) {
  const Runtime& runtime = vm.play->runtime();
  const ReaField& field = runtime.module.reaTypes[runtime.economy.typeOf(row)].columns[index];
  std::array<Slot, 2> slots{};
  for (u32 at = 0; at < slotCount(runtime.module.types, field.type); ++at)
    slots.at(at) = runtime.economy.load(row, field.slot + at);
  FabulaValue value;
  if (readPlain(field.type, slots.data(), value)) return value;
  return vm.lent.lend({&field, row}, vm.play->handles, [&] { return toValue(runtime, field.type, slots.data()); });
}

void requireScriptsOwn(const Play& play, const Variable& variable) {
  if (play.links.of(variable) != nullptr) refuse(fmt::format("{} is kept by the host", variable.name));
}

void writeVariable(FabulaVM& vm, Slot entity, const Variable& variable, const FabulaValue& value) {
  Play& play = *vm.play;
  if (vm.recorder || variable.native || variable.kind != Variable::Kind::Plain ||
      !writePlain(variable.type, value, play.slotsOf(entity, variable))) {
    return convertIntoVariable(vm, entity, variable, value);
  }
  if (entity != 0 && variable.slot == kPositionSlot) play.runtime().moved(entity);
  play.runtime().state.work.changed = true;
  vm.lent.expire();
}

void writeCell(FabulaVM& vm, Slot row, u32 index, const FabulaValue& value) {
  Runtime& runtime = vm.play->runtime();
  const ReaField& field = runtime.module.reaTypes[runtime.economy.typeOf(row)].columns[index];
  std::array<Slot, 2> slots{};
  if (vm.recorder || !writePlain(field.type, value, slots.data()))
    return vm.give(
        {Input::Kind::SetCell, index, runtime.economy.serialOf(row), "", {copyIn(value, &vm.play->handles)}});
  for (u32 at = 0; at < plainSlots(field.type); ++at) runtime.economy.store(row, field.slot + at, slots[at]);
  runtime.state.work.changed = true;
  vm.lent.expire();
}

}  // namespace fabula::api

using namespace fabula;
using namespace fabula::api;

FabulaStatus fabula_look_up(FabulaVM* vm, FabulaMemberKind kind, const char* type, const char* name,
                            FabulaMember* member) {
  return reading(vm, [&](Play& play) {
    required(member, "the place for the member");
    if (kind != FABULA_FIELD && kind != FABULA_METHOD && kind != FABULA_MESSAGE)
      misuse("there is no such kind of member");
    FoundMember found = findMember(play, kind, type != nullptr ? type : "", required(name, "the name"));
    if (found.home == FoundMember::Home::Nowhere) refuseUnknown(kMemberNouns[kind], nameOf(found));
    const auto isSame = [&](const FoundMember& known) {
      return known.kind == kind && known.name == found.name && known.owner == found.owner;
    };
    *member = static_cast<FabulaMember>(std::ranges::find_if(play.members, isSame) - play.members.begin() + 1);
    if (*member > play.members.size()) play.members.push_back(std::move(found));
  });
}

FabulaStatus fabula_get(FabulaVM* vm, FabulaEntity entity, FabulaMember field, FabulaValue* value) {
  return reading(vm, [&](Play& play) {
    required(value, "the place for the result");
    if (vm->course == FabulaVM::Course::Unstarted) vm->reportCourse();
    const FoundMember& member = memberAt(play, field, FABULA_FIELD);
    const Slot holder = holderOf(play, member, entity);
    if (member.variable == nullptr) {
      *value = member.home == FoundMember::Home::Rows ? readCell(*vm, holder, member.index) : readState(*vm, holder);
    } else if (!readPlain(member.variable->type, play.slotsOf(holder, *member.variable), *value)) {
      *value = lendVariable(*vm, holder, *member.variable);
    }
  });
}

FabulaStatus fabula_set(FabulaVM* vm, FabulaEntity entity, FabulaMember field, const FabulaValue* value) {
  return whilePlaying(vm, [&](Play& play) {
    const FoundMember& member = memberAt(play, field, FABULA_FIELD);
    const Slot holder = holderOf(play, member, entity);
    if (member.home == FoundMember::Home::Rows)
      return writeCell(*vm, holder, member.index, *required(value, "the value"));
    if (member.variable == nullptr) refuse("only an entity's own code can switch its state");
    writeVariable(*vm, holder, *member.variable, *required(value, "the value"));
  });
}
