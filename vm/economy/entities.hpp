#pragma once

#include <span>
#include <string_view>

#include "vm/economy/context.hpp"

namespace fabula::economy {

/// Adds an unnamed entity with all its fields zero. The caller has charged for it.
Slot createEntity(Context& context, ReaTypeId type);

/// Makes its handle lead nowhere. Its row stays until `dropRemoved`.
void markRemoved(EconomyState& state, Slot entity);

/// Closes the gaps that marked entities leave, refunds them, and turns each reference to one into none.
void dropRemoved(Context& context, std::span<const u8> typeLostSome);

Slot findSerial(const EconomyState& state, u64 serial);
Slot findNamed(const Context& context, std::string_view name, ReaTypeId type = {});

/// The entity has no name yet, and no other has this one.
void giveName(Context& context, Slot entity, std::string_view name);

/// Nothing if an int overflows.
std::optional<Slot> sumColumn(const Context& context, ReaTypeId type, u32 slot);

// commands.cpp: see Economy's functions.
void storeField(Context& context, const HandleEntry& entity, u32 slot, Slot value);
Slot spawnEntity(Context& context, ReaTypeId type);
void destroyEntity(Context& context, Slot entity);
void closeRows(Context& context);

/// See Economy::add.
std::vector<Slot> addSeeds(Context& context, std::span<const ReaSeed> seeds, std::span<const u64> serials);

}  // namespace fabula::economy
