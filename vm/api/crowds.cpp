// Entities and rows by the type: their making, their end, and one field of them all.

#include <fmt/core.h>

#include "vm/api/holders.hpp"
#include "vm/events/values.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

/// Handles of entities, or of rows.
std::vector<Slot> allOf(Play& play, FoundMember::Home home, u32 type) {
  if (home == FoundMember::Home::Class) return entitiesOf(play.runtime(), ClassId(type));
  const std::span<const Slot> rows = play.runtime().economy.entities(ReaTypeId(type));
  return {rows.begin(), rows.end()};
}

Value fieldsIn(Play& play, const FabulaValue* fields) {
  if (fields == nullptr || fields->kind == FABULA_NONE) return {};
  if (fields->kind != FABULA_RECORD) misuse("the fields must be a record");
  return copyIn(*fields, &play.handles);
}

FabulaEntity addRow(FabulaVM& vm, ReaTypeId type, std::string name, Value fields) {
  Play& play = *vm.play;
  const ReaType& declared = play.machine.module().reaTypes[type];
  if (name.find('#') != std::string::npos) refuse("a row's own name can't hold '#'");
  Input input{Input::Kind::AddRow, type.index, 0, std::move(name), std::vector<Value>(declared.columns.size())};
  for (std::size_t at = 0; at < fields.keys.size(); ++at)
    input.values[columnNamed(play, type, fields.keys[at].c_str())] = std::move(fields.items[at]);
  vm.give(input);
  return play.handles.publishRow(play.runtime().economy.withSerial(play.machine.state().economy.created));
}

FabulaEntity spawnEntity(FabulaVM& vm, ClassId type, Value fields) {
  Play& play = *vm.play;
  Input input{Input::Kind::Spawn, type.index};
  for (std::size_t at = 0; at < fields.keys.size(); ++at) {
    const Class& declared = play.machine.module().classes[type];
    const Variable* field = findField(play, type, kNone, fields.keys[at]);
    if (field == nullptr) refuse(fmt::format("{} has no field '{}'", declared.name, fields.keys[at]));
    requireScriptsOwn(play, *field);
    input.values.push_back(Value::ofInt(field - declared.variables.data()));
    input.values.push_back(std::move(fields.items[at]));
  }
  vm.give(input);
  return play.handles.publish(intSlot(play.machine.state().work.returned.integer));
}

bool isState(const FoundMember& member) {
  return member.home == FoundMember::Home::Class && member.variable == nullptr;
}

TypeId typeOfField(const Play& play, const FoundMember& member) {
  if (member.home == FoundMember::Home::Game) misuse(fmt::format("{} is a global", member.name));
  if (member.home == FoundMember::Home::Rows)
    return play.machine.module().reaTypes[ReaTypeId(member.type)].columns[member.index].type;
  return member.variable != nullptr ? member.variable->type : kString;
}

FabulaKind columnKindOf(const Module& module, TypeId type) {
  const TypeKind kind = module.types[type].kind;
  if (kind == TypeKind::Entity || kind == TypeKind::ReaEntity) return FABULA_NAME;
  return type == kInt     ? FABULA_INT
         : type == kBool  ? FABULA_BOOL
         : type == kReal  ? FABULA_REAL
         : type == kPoint ? FABULA_POINT
                          : FABULA_NONE;
}

FabulaColumn columnAt(FabulaKind kind, std::size_t count, const Slot* first, const Slot* second) {
  const auto reals = [](const Slot* slots) { return reinterpret_cast<const double*>(slots); };
  if (kind == FABULA_NONE) return {kind, count};
  if (kind == FABULA_REAL) return {.kind = kind, .count = count, .reals = reals(first)};
  if (kind == FABULA_POINT) return {.kind = kind, .count = count, .x = reals(first), .y = reals(second)};
  return {kind, count, reinterpret_cast<const int64_t*>(first)};
}

/// A point's ys come after all the xs.
std::vector<Slot> gather(Play& play, const FoundMember& member, TypeId type) {
  const Runtime& runtime = play.runtime();
  const std::vector<Slot> holders = allOf(play, member.home, member.type);
  std::vector<Slot> slots;
  slots.reserve(holders.size() * plainSlots(type));
  if (isState(member)) {
    for (const Slot holder : holders)
      slots.push_back(intSlot(static_cast<i32>(findEntity(runtime.state, holder)->state)));
    return slots;
  }
  for (u32 part = 0; part < plainSlots(type); ++part) {
    for (const Slot holder : holders) {
      slots.push_back(
          member.home == FoundMember::Home::Class
              ? play.slotsOf(holder, *member.variable)[part]
              : runtime.economy.load(
                    holder, runtime.module.reaTypes[ReaTypeId(member.type)].columns[member.index].slot + part));
    }
  }
  const TypeKind kind = runtime.module.types[type].kind;
  for (Slot& slot : slots) {
    if (kind == TypeKind::Entity) slot = findLive(runtime.state, slot) != nullptr ? play.handles.publish(slot) : 0;
    if (kind == TypeKind::ReaEntity) slot = play.handles.publishRow(slot);
  }
  return slots;
}

FabulaValue cellOf(const FabulaColumn& column, std::size_t at) {
  switch (column.kind) {
    case FABULA_REAL: return fabula_real(required(column.reals, "the column's reals")[at]);
    case FABULA_POINT:
      return fabula_point(required(column.x, "the column's x")[at], required(column.y, "the column's y")[at]);
    case FABULA_NAME: return fabula_entity(intSlot(required(column.integers, "the column's integers")[at]));
    default: return {.kind = column.kind, .integer = required(column.integers, "the column's integers")[at]};
  }
}

/// So that a column with one unfit handle changes nothing.
void checkReferences(Play& play, TypeId type, const FabulaColumn& column) {
  for (std::size_t at = 0; at < column.count; ++at) {
    Slot trial = 0;
    assignValue(play.runtime(), type, copyIn(cellOf(column, at), &play.handles), &trial);
  }
}

}  // namespace

FabulaStatus fabula_spawn(FabulaVM* vm, const char* type, const FabulaValue* fields, FabulaEntity* entity) {
  return whilePlaying(vm, [&](Play& play) {
    const auto found = play.catalogue->classes.find(std::string_view(required(type, "the type")));
    const bool isRow = found == play.catalogue->classes.end();
    const FabulaEntity made =
        isRow ? addRow(*vm, lookUp(play.catalogue->reaTypes, "class or REA type", type), "", fieldsIn(play, fields))
              : spawnEntity(*vm, found->second, fieldsIn(play, fields));
    if (entity != nullptr) *entity = made;
    if (!isRow) vm->run();
  });
}

FabulaStatus fabula_add_row(FabulaVM* vm, const char* type, const char* name, FabulaValue fields) {
  return whilePlaying(vm, [&](Play& play) {
    addRow(*vm, lookUp(play.catalogue->reaTypes, "REA type", type),
           name != nullptr ? textIn(name, "the entity's name") : "", fieldsIn(play, &fields));
  });
}

FabulaStatus fabula_destroy(FabulaVM* vm, const FabulaEntity* entities, size_t count) {
  return whilePlaying(vm, [&](Play& play) {
    if (count > 0) required(entities, "the array of entities");
    // They may lie in a column that the VM has lent.
    for (const FabulaEntity entity : std::vector(entities, entities + count)) {
      if (!play.handles.isAlive(entity)) continue;
      if (Handles::isRow(entity)) {
        vm->give({Input::Kind::RemoveRow, 0, Handles::serialOf(entity)});
      } else {
        vm->perform({Input::Kind::Destroy, 0, play.handles.resolve(entity)});
      }
    }
  });
}

bool fabula_is_alive(const FabulaVM* vm, FabulaEntity entity) {
  return vm != nullptr && vm->play->handles.isAlive(entity);
}

FabulaStatus fabula_get_name(FabulaVM* vm, FabulaEntity entity, FabulaValue* name) {
  return fetch(vm, name, [&](Play& play) {
    return vm->lent.lend({&play.handles, entity}, play.handles, [&] { return play.handles.nameValue(entity); });
  });
}

FabulaStatus fabula_get_type(FabulaVM* vm, FabulaEntity entity, FabulaValue* type) {
  return fetch(vm, type, [&](Play& play) {
    const Module& module = play.machine.module();
    return fabula_string(
        Handles::isRow(entity)
            ? module.reaTypes[play.runtime().economy.typeOf(play.handles.resolveRow(entity))].name.c_str()
            : module.classes[play.runtime().find(play.handles.resolve(entity))->type].name.c_str());
  });
}

FabulaStatus fabula_entities(FabulaVM* vm, const char* type, FabulaEntity* entities, size_t room, size_t* count) {
  return fetch(vm, count, [&](Play& play) {
    const auto found = play.catalogue->classes.find(std::string_view(required(type, "the type")));
    const bool rows = found == play.catalogue->classes.end();
    const u32 id = rows ? lookUp(play.catalogue->reaTypes, "class or REA type", type).index : found->second.index;
    const std::vector<Slot> all =
        room > 0 ? allOf(play, rows ? FoundMember::Home::Rows : FoundMember::Home::Class, id) : std::vector<Slot>();
    for (std::size_t at = 0; at < std::min(room, all.size()); ++at)
      required(entities, "the room for the entities")[at] =
          rows ? play.handles.publishRow(all[at]) : play.handles.publish(all[at]);
    return rows ? play.runtime().economy.count(ReaTypeId(id)) : play.machine.state().entities.classes[ClassId(id)].live;
  });
}

FabulaStatus fabula_column(FabulaVM* vm, const char* type, const char* field, FabulaColumn* column) {
  return fetch(vm, column, [&](Play& play) {
    const ReaTypeId id = lookUp(play.catalogue->reaTypes, "REA type", type);
    const ReaField& declared = play.machine.module().reaTypes[id].columns[columnNamed(play, id, field)];
    const Economy& economy = play.runtime().economy;
    const FabulaKind kind = columnKindOf(play.machine.module(), declared.type);
    return columnAt(kind == FABULA_NAME ? FABULA_NONE : kind, economy.count(id),
                    economy.column(id, declared.slot).data(),
                    economy.column(id, declared.slot + plainSlots(declared.type) - 1).data());
  });
}

FabulaStatus fabula_get_all(FabulaVM* vm, FabulaMember field, FabulaColumn* column) {
  return fetch(vm, column, [&](Play& play) {
    const FoundMember& member = memberAt(play, field, FABULA_FIELD);
    const TypeId type = typeOfField(play, member);
    const bool numbered = isState(member) || play.machine.module().types[type].kind == TypeKind::Enum;
    const FabulaKind kind = numbered ? FABULA_INT : columnKindOf(play.machine.module(), type);
    if (kind == FABULA_NONE) return columnAt(kind, allOf(play, member.home, member.type).size(), nullptr, nullptr);
    const std::vector<Slot>& slots = vm->lent.column(field, [&] { return gather(play, member, type); });
    const std::size_t count = slots.size() / plainSlots(type);
    return columnAt(kind, count, slots.data(), slots.data() + count);
  });
}

FabulaStatus fabula_set_all(FabulaVM* vm, FabulaMember field, const FabulaColumn* column) {
  return whilePlaying(vm, [&](Play& play) {
    const FoundMember& member = memberAt(play, field, FABULA_FIELD);
    const TypeId type = typeOfField(play, member);
    const FabulaKind kind = columnKindOf(play.machine.module(), type);
    if (kind == FABULA_NONE || required(column, "the column")->kind != kind)
      refuse(fmt::format("{} is of the type {}, which this column isn't", member.name,
                         typeName(play.machine.module(), type)));
    const std::vector<Slot> holders = allOf(play, member.home, member.type);
    if (column->count != holders.size())
      refuse(fmt::format("the column has {} values, for {} entities", column->count, holders.size()));
    if (kind == FABULA_NAME) checkReferences(play, type, *column);
    for (std::size_t at = 0; at < holders.size(); ++at) {
      member.home == FoundMember::Home::Rows ? writeCell(*vm, holders[at], member.index, cellOf(*column, at))
                                             : writeVariable(*vm, holders[at], *member.variable, cellOf(*column, at));
    }
  });
}
