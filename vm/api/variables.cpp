// Reading and writing by name.

#include <fmt/core.h>

#include "vm/api/vm.hpp"
#include "vm/events/values.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

const Variable& globalNamed(Play& play, const char* name) {
  return play.machine.module().globals[lookUp(play.catalogue->globals, "global", name)];
}

const Variable* fieldIfAny(Play& play, Slot handle, const char* name) {
  const Entity& entity = *play.runtime().find(handle);
  return findField(play, entity.type, entity.state, required(name, "the name"));
}

const Variable& fieldNamed(Play& play, Slot handle, const char* name) {
  if (const Variable* field = fieldIfAny(play, handle, name)) return *field;
  const Class& type = play.machine.module().classes[play.runtime().find(handle)->type];
  refuse(fmt::format("{} has no field '{}'", type.name, name));
}

struct Cell {
  Slot row;
  u32 field;
};

Cell cellAt(Play& play, const char* typeName, const char* field, std::size_t row) {
  const ReaTypeId type = lookUp(play.catalogue->reaTypes, "REA type", typeName);
  const u32 index = columnNamed(play, type, field);
  const std::span<const Slot> entities = play.runtime().economy.entities(type);
  if (row >= entities.size()) refuse(fmt::format("there is no row {} among {}", row, entities.size()));
  return {entities[row], index};
}

Cell cellAt(Play& play, FabulaEntity entity, const char* field) {
  const Slot row = play.handles.resolveRow(entity);
  return {row, columnNamed(play, play.runtime().economy.typeOf(row), field)};
}

}  // namespace

const Variable* fabula::api::findField(const Play& play, ClassId id, u32 state, std::string_view name) {
  const Class& type = play.machine.module().classes[id];
  const Variable* field = nullptr;
  for (auto [at, end] = play.catalogue->fields[id].equal_range(name); at != end; ++at) {
    const Variable* variable = at->second;
    if (variable->state == kNone) {
      if (field == nullptr || variable > field) field = variable;
    } else if (state != kNone && variable->slot - type.states[state].firstSlot < type.states[state].slotCount) {
      return variable;
    }
  }
  return field;
}

u32 fabula::api::columnNamed(const Play& play, ReaTypeId type, const char* name) {
  const auto found = play.catalogue->columns[type].find(std::string_view(required(name, "the field")));
  if (found == play.catalogue->columns[type].end())
    refuse(fmt::format("{} has no field '{}'", play.machine.module().reaTypes[type].name, name));
  return found->second;
}

FabulaStatus fabula_get_global(FabulaVM* vm, const char* name, FabulaValue* value) {
  return fetch(vm, value, [&](Play& play) { return readVariable(*vm, 0, globalNamed(play, name)); });
}

FabulaStatus fabula_set_global(FabulaVM* vm, const char* name, FabulaValue value) {
  return whilePlaying(vm, [&](Play& play) { writeVariable(*vm, 0, globalNamed(play, name), value); });
}

FabulaStatus fabula_find(FabulaVM* vm, const char* name, FabulaEntity* entity) {
  return fetch(vm, entity, [&](Play& play) {
    if (const Slot handle = entityNamed(play.runtime(), required(name, "the name")))
      return play.handles.publish(handle);
    if (const Slot row = play.runtime().economy.named(name)) return play.handles.publishRow(row);
    refuseUnknown("entity", name);
  });
}

FabulaStatus fabula_get_field(FabulaVM* vm, FabulaEntity entity, const char* name, FabulaValue* value) {
  return fetch(vm, value, [&](Play& play) {
    if (play.handles.isLiveRow(entity)) {
      const Cell cell = cellAt(play, entity, name);
      return readCell(*vm, cell.row, cell.field);
    }
    const Slot handle = play.handles.resolve(entity);
    if (const Variable* field = fieldIfAny(play, handle, name)) return readVariable(*vm, handle, *field);
    return std::string_view(name) == "state" ? readState(*vm, handle)
                                             : readVariable(*vm, handle, fieldNamed(play, handle, name));
  });
}

FabulaStatus fabula_set_field(FabulaVM* vm, FabulaEntity entity, const char* name, FabulaValue value) {
  return whilePlaying(vm, [&](Play& play) {
    if (play.handles.isLiveRow(entity)) {
      const Cell cell = cellAt(play, entity, name);
      return writeCell(*vm, cell.row, cell.field, value);
    }
    const Slot handle = play.handles.resolve(entity);
    writeVariable(*vm, handle, fieldNamed(play, handle, name), value);
  });
}

FabulaStatus fabula_get_cell(FabulaVM* vm, const char* type, const char* field, size_t row, FabulaValue* value) {
  return fetch(vm, value, [&](Play& play) {
    const Cell cell = cellAt(play, type, field, row);
    return readCell(*vm, cell.row, cell.field);
  });
}

FabulaStatus fabula_set_cell(FabulaVM* vm, const char* type, const char* field, size_t row, FabulaValue value) {
  return whilePlaying(vm, [&](Play& play) {
    const Cell cell = cellAt(play, type, field, row);
    writeCell(*vm, cell.row, cell.field, value);
  });
}

FabulaStatus fabula_get_names(FabulaVM* vm, const char* type, FabulaValue* names) {
  return fetch(vm, names, [&](Play& play) {
    const ReaTypeId id = lookUp(play.catalogue->reaTypes, "REA type", type);
    return vm->lent.lend({&play.machine.module().reaTypes[id]}, play.handles, [&] {
      Value list = Value::ofList({});
      for (const Slot entity : play.runtime().economy.entities(id))
        list.items.push_back(
            {.kind = Value::Kind::Name, .integer = asInt(entity), .text = reaNameOf(play.runtime(), entity)});
      return list;
    });
  });
}
