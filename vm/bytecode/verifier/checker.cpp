#include "vm/bytecode/verifier/checker.hpp"

#include <fmt/core.h>

#include <set>

#include "vm/bytecode/verifier.hpp"
#include "vm/support/text.hpp"

namespace fabula::verifier {
namespace {

constexpr u32 kMaxArrayDepth = 512;
constexpr u64 kMaxSlots = u64{1} << 26;
constexpr std::size_t kLongestName = 100;
constexpr TypeId kBuiltinFields[kBuiltinFieldSlots] = {kString, kReal, kReal, kReal};

}  // namespace

void refuse(std::string_view why) { throw Fault{std::string(why)}; }

void within(std::string_view what, std::string_view name, const std::function<void()>& check) {
  try {
    check();
  } catch (Fault& fault) {
    name = isValidUtf8(name) ? name.substr(0, codePointOffset(name, kLongestName)) : "";
    fault.message = fmt::format("in the {} {}, {}", what, jsonString(name), fault.message);
    throw;
  }
}

Checker::Checker(const Module& checked)
    : module(checked), fields_(checked.classes.size()), columns_(checked.reaTypes.size()) {
  checkTypes();
  numberClasses();
}

void Checker::spend(u64 work) {
  require(work <= allowance_, "the tables refer to each other more than any compiled game's do");
  allowance_ -= work;
}

const Type& Checker::type(TypeId id) const {
  require(module.types.has(id), "a type doesn't exist");
  return module.types[id];
}

const Function& Checker::function(FunctionId id) const {
  require(module.functions.has(id), "a function doesn't exist");
  return module.functions[id];
}

const Class& Checker::classOf(ClassId id) const {
  require(module.classes.has(id), "a class doesn't exist");
  return module.classes[id];
}

const Message& Checker::message(MessageId id) const {
  require(module.messages.has(id), "a message doesn't exist");
  return module.messages[id];
}

const ReaType& Checker::reaType(ReaTypeId id) const {
  require(module.reaTypes.has(id), "an REA type doesn't exist");
  return module.reaTypes[id];
}

const Type& Checker::valueType(TypeId id) const {
  const Type& found = type(id);
  require(!found.slots.empty() && found.kind != TypeKind::Reference && !found.isEntry(),
          "a type stands where no value can have it");
  return found;
}

const Type& Checker::entryOf(const Type& dictionary) const {
  const Type& entry = type(TypeId(dictionary.of));
  require(entry.isEntry() && entry.members[0].type == kInt, "a dictionary has no entries");
  return entry;
}

void Checker::checkTypes() const {
  const Types basic = basicTypes();
  require(module.types.size() >= basic.size(), "the basic types are missing");
  for (const TypeId id : basic.ids()) {
    require(module.types[id].kind == basic[id].kind && module.types[id].of == basic[id].of, "a basic type is wrong");
  }
  std::set<std::pair<TypeKind, u32>> unnamed;
  for (const TypeId id : module.types.ids()) {
    const Type& row = module.types[id];
    within("type", row.name, [&] {
      checkType(id);
      if (row.kind == TypeKind::Routine) return;
      const bool named = row.kind == TypeKind::Enum || row.kind == TypeKind::Record;
      require(named || unnamed.emplace(row.kind, row.of).second, "it is listed twice");
      require(named != row.members.empty(), "only enums and records have members, and they need some");
    });
  }
}

void Checker::checkType(TypeId id) const {
  const Type& row = module.types[id];
  require(row.kind <= TypeKind::Routine, "its kind is unknown");
  if (row.owner) classOf(row.owner);
  switch (row.kind) {
    case TypeKind::Entity:
      if (row.of != kNone) classOf(ClassId(row.of));
      return;
    case TypeKind::ReaEntity: reaType(ReaTypeId(row.of)); return;
    case TypeKind::Reference: valueType(TypeId(row.of)); return;
    case TypeKind::Array:
    case TypeKind::Dictionary: {
      u32 depth = 0;
      for (const Type* inner = &row; inner->isCollection();) {
        require(++depth <= kMaxArrayDepth, "arrays are nested too deeply");
        inner = inner->kind == TypeKind::Array ? &valueType(TypeId(inner->of))
                                               : &valueType(entryOf(*inner).members[2].type);
      }
      if (row.kind == TypeKind::Array) return;
      for (const TypeId slot : valueType(keyOfEntry(entryOf(row))).slots)
        require(canBeInKey(module.types[slot].kind), "no key can have its key's type");
      return;
    }
    case TypeKind::Routine:
      if (row.of != kVoid.index) valueType(TypeId(row.of));
      for (const Member& member : row.members)
        require(!type(member.type).slots.empty() && !type(member.type).isEntry(), "a parameter has no value");
      return;
    case TypeKind::Record:
      require(!row.slots.empty(), "it has no layout");
      for (const Member& member : row.members) valueType(member.type);
      break;
    case TypeKind::Enum:
      for (const Member& member : row.members) require(!member.type, "an enum's member has a type");
      break;
    default: break;
  }
  require(row.of == kNone, "it names another type that its kind has no use for");
}

void Checker::numberClasses() {
  const std::size_t count = module.classes.size();
  std::vector<std::vector<u32>> children(count);
  std::vector<u32> pending;
  for (const ClassId id : module.classes.ids()) {
    const ClassId parent = module.classes[id].parent;
    if (parent) classOf(parent);
    (parent ? children[parent.index] : pending).push_back(id.index);
  }
  enter_.assign(count, kNone);
  leave_.assign(count, 0);
  u32 number = 0;
  while (!pending.empty()) {
    const u32 current = pending.back();
    if (enter_[current] == kNone) {
      enter_[current] = number++;
      pending.insert(pending.end(), children[current].begin(), children[current].end());
    } else {
      leave_[current] = number;
      pending.pop_back();
    }
  }
  require(number == count, "a class expands itself");
}

bool Checker::expands(ClassId child, ClassId ancestor) const {
  return child && ancestor && enter_[ancestor.index] <= enter_[child.index] &&
         enter_[child.index] < leave_[ancestor.index];
}

bool Checker::assignable(TypeId from, TypeId to) {
  return isAssignable(
      module.types, from, to, [&](ClassId child, ClassId ancestor) { return expands(child, ancestor); },
      [&] { spend(1); });
}

template <class Row>
std::span<const TypeId> Checker::layOutRows(const std::vector<Row>& rows, std::vector<TypeId>& slots) {
  if (!slots.empty()) return slots;
  for (const Row& row : rows) {
    const std::vector<TypeId>& own = valueType(row.type).slots;
    require(row.slot == slots.size(), "variables don't lie end to end");
    require(slots.size() + own.size() <= kMaxSlots, "variables have too many slots");
    slots.insert(slots.end(), own.begin(), own.end());
  }
  return slots;
}

std::span<const TypeId> Checker::globalSlots() { return layOutRows<Variable>(module.globals, globals_); }

std::span<const TypeId> Checker::fieldSlots(ClassId id) {
  if (!id) return kBuiltinFields;
  const Class& row = classOf(id);
  return layOutRows(row.variables, fields_[id.index]);
}

std::span<const TypeId> Checker::columnSlots(ReaTypeId id) {
  const ReaType& row = reaType(id);
  return layOutRows(row.columns, columns_[id.index]);
}

}  // namespace fabula::verifier
