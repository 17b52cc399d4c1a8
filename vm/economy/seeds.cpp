// Turns seeds into entities: all of them, or none.
#include <fmt/core.h>

#include "vm/economy/entities.hpp"

namespace fabula::economy {
namespace {

using Kind = Value::Kind;

class Sower {
 public:
  Sower(Context& context, std::span<const ReaSeed> seeds)
      : context_(context), module_(context.plan.module), seeds_(seeds) {}

  std::vector<Slot> sow(std::span<const u64> serials) {
    const u64 created = context_.state.created;
    if (!serials.empty() && serials.size() != seeds_.size()) throw ScriptError("some entities lack their serials");
    entities_.reserve(seeds_.size());
    try {
      for (std::size_t i = 0; i < seeds_.size(); ++i) create(seeds_[i], serials.empty() ? 0 : serials[i]);
      for (std::size_t i = 0; i < seeds_.size(); ++i) fill(seeds_[i], entities_[i]);
    } catch (const ScriptError&) {
      for (const Slot entity : entities_) markRemoved(context_.state, entity);
      dropRemoved(context_, std::vector<u8>(module_.reaTypes.size(), 1));
      context_.state.created = created;
      throw;
    }
    return std::move(entities_);
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    const bool placed = seed_->location.file < module_.files.size();
    throw ScriptError(fmt::format("{}{}", placed ? describe(module_, seed_->location) + ": " : "", what));
  }

  void create(const ReaSeed& seed, u64 serial) {
    seed_ = &seed;
    if (!module_.reaTypes.has(seed.type)) refuse("an entity has no type");
    if (findNamed(context_, seed.name) != 0) refuse(fmt::format("there is already an entity called '{}'", seed.name));
    if (serial != 0) {
      if (serial <= context_.state.created || serial >> 53 != 0) refuse("the entities are out of order");
      context_.state.created = serial - 1;
    }
    context_.heap.arena().charge(context_.plan.layouts[seed.type].bytes);
    entities_.push_back(createEntity(context_, seed.type));
    if (!seed.name.empty()) giveName(context_, entities_.back(), seed.name);
  }

  void fill(const ReaSeed& seed, Slot entity) {
    seed_ = &seed;
    const std::vector<ReaField>& fields = module_.reaTypes[seed.type].columns;
    if (seed.values.size() > fields.size()) refuse("an entity has more values than fields");
    const u32 row = context_.state.find(entity)->row;
    for (std::size_t i = 0; i < seed.values.size(); ++i) {
      field_ = &fields[i];
      Slot slots[2] = {};
      convert(seed.values[i], field_->type, slots);
      for (u32 part = 0; part < slotCount(module_.types, field_->type); ++part) {
        context_.state.tables[seed.type].columns[field_->slot + part][row] = slots[part];
      }
    }
  }

  void expect(bool fits, const Value& value) const {
    if (fits) return;
    refuse(fmt::format("'{}.{}' is of the type {}, and can't hold {}", module_.reaTypes[seed_->type].name, field_->name,
                       typeName(module_, field_->type, Language::Rea), toJson(value).substr(0, 60)));
  }

  void convert(const Value& value, TypeId type, Slot* slots) {
    if (value.kind == Kind::None) return;
    const Type& wanted = module_.types[type];
    if (wanted.kind == TypeKind::ReaEntity) {
      slots[0] = reference(value, ReaTypeId(wanted.of));
    } else if (wanted.kind == TypeKind::Array) {
      slots[0] = list(value, TypeId(wanted.of));
    } else if (type == kPoint && value.kind == Kind::List) {
      expect(value.items.size() == 2 && value.items[0].isNumber() && value.items[1].isNumber(), value);
      storePoint(slots, {value.items[0].number(), value.items[1].number()});
    } else if (type == kPoint) {
      expect(value.kind == Kind::Point, value);
      storePoint(slots, value.point);
    } else if (type == kReal) {
      expect(value.isNumber(), value);
      slots[0] = realSlot(value.number());
    } else if (type == kString) {
      expect(value.kind == Kind::String, value);
      slots[0] = context_.heap.makeString(value.text);
    } else {
      expect(value.kind == (type == kInt ? Kind::Int : Kind::Bool), value);
      slots[0] = type == kInt ? intSlot(value.integer) : value.integer != 0;
    }
  }

  Slot reference(const Value& value, ReaTypeId type) const {
    expect(value.kind == Kind::Name || value.kind == Kind::String, value);
    const bool numbered = value.kind == Kind::Name && value.text.empty() && intSlot(value.integer) < entities_.size();
    const Slot entity = numbered ? entities_[intSlot(value.integer)] : findNamed(context_, value.text);
    if (entity == 0) refuse(fmt::format("'{}' names '{}', but no entity is called that", field_->name, value.text));
    expect(context_.state.find(entity)->type == type, value);
    return entity;
  }

  Slot list(const Value& value, TypeId element) {
    expect(value.kind == Kind::List, value);
    const u32 width = slotCount(module_.types, element);
    const Slot array = context_.heap.resize(0, element, value.items.size());
    try {
      for (std::size_t i = 0; i < value.items.size(); ++i) {
        Slot slots[2] = {};
        convert(value.items[i], element, slots);
        std::copy_n(slots, width, context_.heap.slots(array) + i * width);
      }
    } catch (const ScriptError&) {
      context_.heap.release(array);
      throw;
    }
    return array;
  }

  Context& context_;
  const Module& module_;
  std::span<const ReaSeed> seeds_;
  std::vector<Slot> entities_;
  const ReaSeed* seed_ = nullptr;
  const ReaField* field_ = nullptr;
};

}  // namespace

std::vector<Slot> addSeeds(Context& context, std::span<const ReaSeed> seeds, std::span<const u64> serials) {
  return Sower(context, seeds).sow(serials);
}

}  // namespace fabula::economy
