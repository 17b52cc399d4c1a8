#include <fmt/core.h>

#include <algorithm>

#include "vm/events/places.hpp"
#include "vm/heap/dictionary.hpp"
#include "vm/save/restorer.hpp"

/// The part of Restorer that turns saved slots into the new module's.
namespace fabula::save {

/// One that is neither none nor any entity's, of a class or of REA: no entity has the index 0.
static Slot goneHandle(u64 number) { return (number + 1) << 32; }

Slot Restorer::entity(TypeId newType, u64 number) {
  if (number >= entities_.size()) return goneHandle(number);
  const Slot handle = entities_[number];
  const ClassId wanted(module_.types[newType].of);
  if (handle == 0 || !wanted || expands(module_, runtime_.find(handle)->type, wanted)) return handle;
  meet({{fmt::format("the class '{}' no longer expands '{}'", module_.classes[runtime_.find(handle)->type].name,
                     module_.classes[wanted].name),
         "a variable that can't hold one of its entities is none",
         module_.classes[runtime_.find(handle)->type].location}});
  return 0;
}

/// With a count for the caller. An array is filled later, so that depth costs no stack.
Slot Restorer::object(u64 number) {
  std::optional<Slot>& made = objects_[number];
  if (made) return state_.heap.retain(*made);
  const Object& saved = saved_.objects[number - 1];
  const Type& type = mapping_.oldTypes[saved.type];
  if (type.kind == TypeKind::String) {
    const auto map = mapping_.mapNames.find(saved.text);
    const bool namesMap = map != mapping_.mapNames.end() && !state_.generatedMaps.contains(saved.text);
    if (namesMap) meet(map->second.hazards);
    made = state_.heap.makeString(namesMap ? map->second.text : saved.text);
  } else {
    const u64 size = saved.slots.size() / slotCount(mapping_.oldTypes, TypeId(type.of));
    const TypeId element = mapping_.types[type.of].type;
    if (type.kind == TypeKind::Array && size > 0) meet(mapping_.arrays);
    made = type.kind == TypeKind::Array ? state_.heap.resize(0, element, size)
                                        : dictionary::makeUnindexed(state_.heap, {module_.types, element}, size);
    unfilled_.push_back({&saved, *made});
  }
  return state_.heap.retain(*made);  // The first count is the table's, until the load is done.
}

Slot Restorer::constant(const Instruction& instruction) {
  return instruction.op == Op::Text ? state_.heap.retain(runtime_.program.texts[instruction.b])
                                    : instruction.constantBits();
}

Slot Restorer::scalar(TypeId type, u64 value) {
  const TypeTarget& target = mapping_.types[type.index];
  const TypeKind kind = mapping_.oldTypes[type].kind;
  if (kind == TypeKind::Enum) {
    const u32 member = reach(target.members[value]);
    return member == kNone ? 0 : member;
  }
  if (value == 0) return 0;
  switch (kind) {
    case TypeKind::Thing: return idSlot(ThingId(reach(mapping_.things[value - 1])));
    case TypeKind::Room: return idSlot(RoomId(reach(mapping_.rooms[value - 1])));
    case TypeKind::Entity: return entity(target.type, value);
    case TypeKind::ReaEntity: return value < reaEntities_.size() ? reaEntities_[value] : goneHandle(value);
    case TypeKind::Routine:
      return idSlot(FunctionId(reach(mapping_.heldRoutine(saved_.objects[value - 1].text, target.type))));
    case TypeKind::Dictionary:
    case TypeKind::String:
    case TypeKind::Array: return object(value);
    default: return value;
  }
}

void Restorer::meetMembers(TypeId first) {
  for (std::vector<TypeId> open{first}; !open.empty();) {
    const TypeId type = open.back();
    open.pop_back();
    const TypeTarget& target = mapping_.types[type.index];
    if (target.whole || membersMet_[type.index]) continue;
    membersMet_[type.index] = true;
    for (u32 member = 0; member < target.members.size(); ++member) {
      if (reach(target.members[member]) != kNone) open.push_back(mapping_.oldTypes[type].members[member].type);
    }
  }
}

void Restorer::assign(TypeId type, const u64* from, const std::function<Slot&(u32)>& to) {
  const TypeTarget& target = mapping_.types[type.index];
  if (!target.whole) meetMembers(type);
  const std::vector<TypeId>& scalars = mapping_.oldTypes[type].slots;
  for (u32 at = 0; at < scalars.size(); ++at) {
    if (target.slots[at] == kNone) continue;
    const Slot value = scalar(scalars[at], from[at]);
    const Slot old = std::exchange(to(target.slots[at]), value);
    if (mapping_.oldTypes[scalars[at]].isCounted()) state_.heap.release(old);
  }
}

void Restorer::fillArrays() {
  while (!unfilled_.empty()) {
    const UnfilledArray next = unfilled_.back();
    unfilled_.pop_back();
    const TypeId element(mapping_.oldTypes[next.saved->type].of);
    const u64 oldStride = slotCount(mapping_.oldTypes, element),
              stride = slotCount(module_.types, mapping_.types[element.index].type);
    for (u64 index = 0; index < state_.heap.size(next.array); ++index) {
      assign(element, next.saved->slots.data() + index * oldStride,
             [&](u32 slot) -> Slot& { return state_.heap.slots(next.array)[index * stride + slot]; });
    }
    if (mapping_.oldTypes[element].isEntry()) {
      for (u64 index = 0; index < state_.heap.size(next.array); ++index)
        state_.heap.slots(next.array)[index * stride] = 0;
      dictionary::index(state_.heap, next.array, {module_.types, mapping_.types[element.index].type});
    }
  }
}

/// None where what it referred to is gone, which is a hazard that has been met already.
Slot Restorer::reference(u64 number, const SavedTask& task, const std::vector<Placed>& frames, std::size_t holder) {
  if (number == 0) return 0;
  const Object& saved = saved_.objects[number - 1];
  const u64 root = saved.slots[0], base = saved.slots[1], variable = saved.slots[2];
  std::vector<Slot> parts{root, 0, 0};
  TypeId type;
  if (root == static_cast<u64>(Place::Root::Register)) {
    require(base <= holder);
    const Mark& before = saved_.schema.routines[task.frames[base].routine].outline[task.frames[base].mark];
    require(variable < before.locals.size());
    const u32 local = frames[base].target->kept[variable];
    if (local == kNone) return 0;
    type = before.locals[variable].type;
    const auto added = std::ranges::count_if(std::span(frames).first(base), std::mem_fn(&Placed::call));
    const u64 outer = module_.functions[frames[base].routine()].registers.size();
    const u64 first = frames[base].mark->locals[local].first;
    parts = {root, base + added + (first < outer ? 0 : 1), first < outer ? first : first - outer};
  } else if (root == static_cast<u64>(Place::Root::Global)) {
    require(variable < mapping_.globals.size());
    if (!mapping_.globals[variable]) return 0;
    type = saved_.schema.globals[variable].type;
    parts[ReferenceLayout::kOffset] = module_.globals[GlobalId(mapping_.globals[variable].index)].slot;
  } else {
    require(root == static_cast<u64>(Place::Root::Field) && base - 1 < saved_.entities.size());
    const u32 owner = saved_.entities[base - 1].type;
    require(variable < saved_.schema.classes[owner].variables.size());
    const ClassTarget& target = mapping_.classes[owner];
    if (!target || !target.variables[variable]) return 0;
    type = saved_.schema.classes[owner].variables[variable].type;
    parts = {root, entities_[base],
             module_.classes[ClassId(target.index)].variables[target.variables[variable].index].slot};
  }

  for (const u64 step : std::span(saved.slots).subspan(3)) {
    const Type& held = mapping_.oldTypes[type];
    if (held.kind == TypeKind::Array) {
      parts.insert(parts.end(), {step, 0});
      type = TypeId(held.of);
    } else if (held.kind == TypeKind::Dictionary) {
      require(step - 1 < saved_.objects.size() && saved_.objects[step - 1].type == type &&
              !saved_.objects[step - 1].slots.empty());
      parts.insert(parts.end(), {step, Heap::kKeyStep});
      type = TypeId(held.of);
    } else if (held.kind == TypeKind::Point) {
      require(step < 2);
      parts.back() += step;
      type = kReal;
    } else {
      require(held.kind == TypeKind::Record && step < held.members.size() && (!held.isEntry() || step == 2));
      const u32 member = reach(mapping_.types[type.index].members[step]);
      if (member == kNone) return 0;
      const std::vector<Member>& members = module_.types[mapping_.types[type.index].type].members;
      for (u32 earlier = 0; earlier < member; ++earlier)
        parts.back() += slotCount(module_.types, members[earlier].type);
      type = held.members[step].type;
    }
  }
  require(type.index == mapping_.oldTypes[saved.type].of);
  bool keyed = false;
  for (std::size_t at = ReferenceLayout::kSteps; at < parts.size(); at += 2) {
    if ((parts[at + 1] & Heap::kKeyStep) == 0) continue;
    parts[at] = object(parts[at]);
    keyed = true;
  }
  const Slot made = state_.heap.makeRaw(parts.size(), parts.size());
  if (keyed) state_.heap.header(made).element = kKeyed;
  std::ranges::copy(parts, state_.heap.slots(made));
  return made;
}

}  // namespace fabula::save
