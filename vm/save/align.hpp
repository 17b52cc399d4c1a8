#pragma once

#include "vm/save/tree.hpp"

namespace fabula::save {

/// What has become of one mark of an old outline.
struct Placing {
  enum class Fate : u8 {
    Kept,
    Gone,
    InDoubt,
    Moved,    ///< It is there, but inside something else.
    Crossed,  ///< It is there, but a change to the game that came before it comes after it, or the reverse.
  };
  Fate fate = Fate::Gone;
  u32 mark = kNone;   ///< In the new outline. A counter goes with it unless it is gone or in doubt.
  u32 other = kNone;  ///< The new mark of the change that has crossed it.
  /// For each statement of a Cycle, the one that is next in its stead, or kNone. Empty if the count stands.
  std::vector<u32> steps;
};

/// For each mark of `before`. Code can go on waiting only where its mark is Kept. Without `optionsEnclose`, what is
/// under an Option may as well come after its Choose.
std::vector<Placing> align(const Outline& before, const Outline& after, const Rename& rename,
                           bool optionsEnclose = true);

}  // namespace fabula::save
