#pragma once

#include "vm/events/runtime.hpp"
#include "vm/explore/budget.hpp"
#include "vm/explore/slice.hpp"

/// What a scout sees of a real game. All of it is hashes, since nothing but the order of its tries depends on them.
namespace fabula::explore {

struct Sighting {
  enum class Kind : u8 {
    Flag,  ///< A change of it is likely to be a step of the story.
    Number,
    Detail,  ///< It has too many values for a new one to mean much, as where an item lies.
    Other,
  };
  Kind kind;
  u64 subject, value;
  double number = 0;

  u64 fact() const { return mixHash(subject, value); }
};

/// Of all that the slice tracks, the entities' states, the economy and the time.
std::vector<Sighting> sightingsIn(const Slice& slice, const Runtime& runtime);
/// The room, the scene, the player and the open choice.
u64 placeIn(const State& state);

}  // namespace fabula::explore
