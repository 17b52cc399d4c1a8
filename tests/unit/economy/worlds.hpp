#pragma once

#include <algorithm>
#include <cstdlib>
#include <random>

#include "vm/economy/economy.hpp"

namespace fabula::testing {

/// FABULA_TEST_ROUNDS multiplies the number of random games, for a longer hunt.
inline u64 games(u64 usual) {
  const char* rounds = std::getenv("FABULA_TEST_ROUNDS");
  return usual * (rounds != nullptr ? std::strtoull(rounds, nullptr, 10) : 1);
}

/// The standard distributions differ between libraries.
class Dice {
 public:
  explicit Dice(u64 seed) : engine_(seed) {}

  u32 below(std::size_t count) { return static_cast<u32>(engine_() % count); }
  bool oneIn(u32 count) { return below(count) == 0; }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// Entities in creation order, all named.
using World = std::vector<ReaSeed>;

/// An economy with all that it runs on.
struct Simulation {
  Simulation(const Module& game, const EconomyPlan& plan, EconomyOptions options = {})
      : module(game), heap(game.types), economy(plan, state, heap, options) {}

  /// Runs a frame that calls no rule.
  void frame(double seconds, bool stepping = false) {
    while (economy.step({.seconds = seconds, .stepping = stepping}).kind != FrameStep::Kind::Done) {
    }
  }

  Value value(const Slot* slots, TypeId id) const {
    const Type& type = module.types[id];
    if (id == kInt) return Value::ofInt(asInt(*slots));
    if (id == kReal) return Value::ofReal(asReal(*slots));
    if (id == kBool) return Value::ofBool(*slots != 0);
    if (id == kPoint) return Value::ofPoint(asPoint(slots));
    if (id == kString) return Value::ofString(std::string(heap.text(*slots)));
    if (type.kind == TypeKind::ReaEntity) {
      return economy.alive(*slots) ? Value::ofName(std::string(economy.nameOf(*slots))) : Value();
    }
    std::vector<Value> items;
    for (std::size_t i = 0; i < heap.size(*slots); ++i) {
      items.push_back(value(heap.slots(*slots) + i * slotCount(module.types, TypeId(type.of)), TypeId(type.of)));
    }
    return Value::ofList(std::move(items));
  }

  World world() const {
    std::vector<Slot> all;
    for (const ReaTypeId type : module.reaTypes.ids()) {
      all.insert(all.end(), economy.entities(type).begin(), economy.entities(type).end());
    }
    std::ranges::sort(all, {}, [&](Slot entity) { return economy.serialOf(entity); });
    World seeds;
    for (const Slot entity : all) {
      ReaSeed& seed = seeds.emplace_back(ReaSeed{std::string(economy.nameOf(entity)), economy.typeOf(entity)});
      for (const ReaField& field : module.reaTypes[seed.type].columns) {
        const Slot slots[] = {economy.load(entity, field.slot),
                              field.type == kPoint ? economy.load(entity, field.slot + 1) : 0};
        seed.values.push_back(value(slots, field.type));
      }
    }
    return seeds;
  }

  const Module& module;
  Heap heap;
  EconomyState state;
  Economy economy;
};

inline constexpr ReaTypeId kShip{0}, kBase{1};

/// Two types, Ship and Base, with a field of every kind, and no actions yet.
Module twoTypes();
void addRandomActions(Module& module, Dice& dice, bool inserts);
Point randomPlace(Dice& dice, u32 shape, double side);
/// Spread evenly, on a lattice, in clumps, on a line or in one spot; perhaps with some far off, or nowhere at all.
World randomWorld(const Module& module, Dice& dice, u32 size);

/// A frame's actions by loops over all pairs, written to be read against the manual.
World runByNestedLoops(const Module& module, const World& world, double seconds);

}  // namespace fabula::testing
