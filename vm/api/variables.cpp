#include <fmt/core.h>

#include "vm/api/vm.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/values.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

const Variable& globalNamed(Play& play, const char* name) {
  return play.machine.module().globals[lookUp(play.catalogue->globals, "global", name)];
}

/// A variable of the entity's current state comes before a field.
const Variable* findField(Play& play, Slot handle, const char* name) {
  const std::string_view wanted = required(name, "the name");
  const Entity& entity = *play.runtime().find(handle);
  const Class& type = play.machine.module().classes[entity.type];
  const Variable* field = nullptr;
  for (const Variable& variable : type.variables) {
    if (variable.name != wanted) continue;
    if (variable.state == kNone) {
      field = &variable;
    } else if (entity.state != kNone) {
      const ClassState& state = type.states[entity.state];
      if (variable.slot - state.firstSlot < state.slotCount) return &variable;
    }
  }
  return field;
}

const Variable& fieldNamed(Play& play, Slot handle, const char* name) {
  if (const Variable* field = findField(play, handle, name)) return *field;
  const Class& type = play.machine.module().classes[play.runtime().find(handle)->type];
  refuse(fmt::format("{} has no field '{}'", type.name, name));
}

std::vector<Slot> slotsFor(Play& play, TypeId type, const FabulaValue& value) {
  std::vector<Slot> slots(slotCount(play.machine.module().types, type));
  assignValue(play.runtime(), type, copyIn(value, &play.handles), slots.data());
  return slots;
}

void writeVariable(Play& play, Slot entity, const Variable& variable, const FabulaValue& value) {
  if (variable.kind == Variable::Kind::Constant) refuse(fmt::format("{} is a constant", variable.name));
  if (entity != 0 && variable.slot == kNameSlot) refuse("an entity's name can't change");
  if (play.links.of(variable) != nullptr) refuse(fmt::format("{} is kept by the host", variable.name));
  play.store(entity, variable, slotsFor(play, variable.type, value));
  play.runtime().state.work.changed = true;
}

struct ColumnAt {
  ReaTypeId type;
  const ReaField& field;
};

ReaTypeId reaTypeNamed(Play& play, const char* name) {
  const auto& types = play.machine.module().reaTypes;
  const auto type = std::ranges::find(types, std::string_view(required(name, "the type")), &ReaType::name);
  if (type == types.end()) refuseUnknown("REA type", name);
  return ReaTypeId(type - types.begin());
}

ColumnAt columnNamed(Play& play, const char* typeText, const char* name) {
  const ReaTypeId id = reaTypeNamed(play, typeText);
  const ReaType& type = play.machine.module().reaTypes[id];
  const auto field = std::ranges::find(type.columns, std::string_view(required(name, "the field")), &ReaField::name);
  if (field == type.columns.end()) refuse(fmt::format("{} has no field '{}'", type.name, name));
  return {id, *field};
}

Slot entityInRow(Play& play, ReaTypeId type, std::size_t row) {
  const std::span<const Slot> entities = play.runtime().economy.entities(type);
  if (row >= entities.size()) refuse(fmt::format("there is no row {} among {}", row, entities.size()));
  return entities[row];
}

}  // namespace

FabulaStatus fabula_get_global(FabulaVM* vm, const char* name, FabulaValue* value) {
  return fetch(vm, value, [&](Play& play) {
    const Variable& global = globalNamed(play, name);
    return vm->lend(toValue(play.runtime(), global.type, play.slotsOf(0, global)));
  });
}

FabulaStatus fabula_set_global(FabulaVM* vm, const char* name, FabulaValue value) {
  return whilePlaying(vm, [&](Play& play) { writeVariable(play, 0, globalNamed(play, name), value); });
}

FabulaStatus fabula_find(FabulaVM* vm, const char* name, FabulaEntity* entity) {
  return fetch(vm, entity, [&](Play& play) {
    const Slot handle = entityNamed(play.runtime(), required(name, "the name"));
    if (handle == 0) refuseUnknown("entity", name);
    return play.handles.publish(handle);
  });
}

FabulaStatus fabula_get_field(FabulaVM* vm, FabulaEntity entity, const char* name, FabulaValue* value) {
  return fetch(vm, value, [&](Play& play) {
    const Slot handle = play.handles.resolve(entity);
    if (findField(play, handle, name) == nullptr && std::string_view(name) == "state") {
      return vm->lend(Value::ofString(std::string(play.machine.view().entity(handle).value().stateName)));
    }
    const Variable& field = fieldNamed(play, handle, name);
    return vm->lend(toValue(play.runtime(), field.type, play.slotsOf(handle, field)));
  });
}

FabulaStatus fabula_set_field(FabulaVM* vm, FabulaEntity entity, const char* name, FabulaValue value) {
  return whilePlaying(vm, [&](Play& play) {
    const Slot handle = play.handles.resolve(entity);
    writeVariable(play, handle, fieldNamed(play, handle, name), value);
  });
}

FabulaStatus fabula_column(FabulaVM* vm, const char* type, const char* field, FabulaColumn* column) {
  return fetch(vm, column, [&](Play& play) -> FabulaColumn {
    const ColumnAt at = columnNamed(play, type, field);
    const Economy& economy = play.runtime().economy;
    const auto slots = [&](u32 offset) { return economy.column(at.type, at.field.slot + offset).data(); };
    const auto reals = [&](u32 offset) { return reinterpret_cast<const double*>(slots(offset)); };
    const std::size_t count = economy.count(at.type);
    if (at.field.type == kReal) return {.kind = FABULA_REAL, .count = count, .reals = reals(0)};
    if (at.field.type == kPoint) return {.kind = FABULA_POINT, .count = count, .x = reals(0), .y = reals(1)};
    if (at.field.type != kInt && at.field.type != kBool) return {FABULA_NONE, count};
    return {at.field.type == kInt ? FABULA_INT : FABULA_BOOL, count, reinterpret_cast<const int64_t*>(slots(0))};
  });
}

FabulaStatus fabula_get_cell(FabulaVM* vm, const char* type, const char* field, size_t row, FabulaValue* value) {
  return fetch(vm, value, [&](Play& play) {
    const ColumnAt at = columnNamed(play, type, field);
    const Slot entity = entityInRow(play, at.type, row);
    std::vector<Slot> slots(slotCount(play.machine.module().types, at.field.type));
    for (u32 i = 0; i < slots.size(); ++i) slots[i] = play.runtime().economy.load(entity, at.field.slot + i);
    return vm->lend(toValue(play.runtime(), at.field.type, slots.data()));
  });
}

FabulaStatus fabula_set_cell(FabulaVM* vm, const char* type, const char* field, size_t row, FabulaValue value) {
  return whilePlaying(vm, [&](Play& play) {
    const ColumnAt at = columnNamed(play, type, field);
    const Slot entity = entityInRow(play, at.type, row);
    const std::vector<Slot> slots = slotsFor(play, at.field.type, value);
    Runtime& runtime = play.runtime();
    for (u32 i = 0; i < slots.size(); ++i) runtime.economy.store(entity, at.field.slot + i, slots[i]);
    runtime.state.heap.releaseAll(slots.data(), runtime.module.types[at.field.type].slots);
    runtime.state.work.changed = true;
  });
}

FabulaStatus fabula_add_row(FabulaVM* vm, const char* type, const char* name, FabulaValue fields) {
  return whilePlaying(vm, [&](Play& play) {
    ReaSeed seed{.name = name != nullptr ? name : "", .type = reaTypeNamed(play, type)};
    if (!isValidUtf8(seed.name)) misuse("the entity's name isn't UTF-8");
    if (fields.kind != FABULA_RECORD && fields.kind != FABULA_NONE) misuse("the fields must be a record");
    const std::vector<ReaField>& columns = play.machine.module().reaTypes[seed.type].columns;
    Value given = copyIn(fields, nullptr);
    seed.values.resize(columns.size());
    for (std::size_t i = 0; i < given.keys.size(); ++i) {
      const ReaField& field = columnNamed(play, type, given.keys[i].c_str()).field;
      seed.values[static_cast<std::size_t>(&field - columns.data())] = std::move(given.items[i]);
    }
    play.runtime().economy.add({&seed, 1});
    play.runtime().state.work.changed = true;
  });
}

FabulaStatus fabula_get_names(FabulaVM* vm, const char* type, FabulaValue* names) {
  return fetch(vm, names, [&](Play& play) {
    const ReaTypeId id = reaTypeNamed(play, type);
    Value list = Value::ofList({});
    for (const Slot entity : play.runtime().economy.entities(id))
      list.items.push_back(Value::ofName(reaNameOf(play.runtime(), entity)));
    return vm->lend(list);
  });
}
