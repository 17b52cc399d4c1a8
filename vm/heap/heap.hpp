#pragma once

#include <array>
#include <span>
#include <string_view>

#include "vm/bytecode/types.hpp"
#include "vm/heap/arena.hpp"
#include "vm/heap/landmarks.hpp"

namespace fabula {

/// What stands in a header in place of an element's type.
inline constexpr TypeId kAscii{kNone - 1};       ///< A string that is known to have a byte for each code point.
inline constexpr TypeId kLandmarked{kNone - 2};  ///< One that has only grown, where it lies, since it got Landmarks.
inline constexpr TypeId kKeyed{kNone - 3};       ///< A reference that steps into a dictionary: see `forEachKey`.

/// Strings, arrays, dictionaries and references: counted, and copied on write. A slot holds an object's offset in the
/// arena, and zero is the empty one, which isn't counted. Whatever makes or changes an object may move the arena, so
/// views and pointers don't outlive such a call, and none may be passed to one.
///
/// The calls that change an object take over the caller's count of it, and return the object to keep in its place.
class Heap {
 public:
  struct [[gnu::may_alias]] Header {
    u32 size;        ///< Bytes of a string, elements of an array, slots of a reference.
    u32 count;       ///< Slots that hold it.
    u32 block;       ///< Its block's size in slots, the header included.
    TypeId element;  ///< An array's, or a dictionary's entry; else none, or one of the marks above.
  };
  static constexpr u32 kHeaderSlots = 2;

  Heap() = default;
  using Seed = std::array<u64, 3>;
  /// The seed is for dictionaries' hashes.
  explicit Heap(const Types& types, Seed seed = {0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 1})
      : types_(&types), seed_{seed[0] | 1, seed[1] | 1, seed[2]} {}

  const Types& types() const { return *types_; }
  const Seed& seed() const { return seed_; }

  Arena& arena() { return arena_; }
  const Arena& arena() const { return arena_; }

  Header& header(Slot object) { return *reinterpret_cast<Header*>(arena_.data() + object); }
  const Header& header(Slot object) const { return *reinterpret_cast<const Header*>(arena_.data() + object); }
  u32 size(Slot object) const { return header(object).size; }
  Slot* slots(Slot object) { return arena_.data() + object + kHeaderSlots; }
  const Slot* slots(Slot object) const { return arena_.data() + object + kHeaderSlots; }
  std::string_view text(Slot string) const { return {reinterpret_cast<const char*>(slots(string)), size(string)}; }

  Slot retain(Slot object) {
    if (object != 0) ++header(object).count;
    return object;
  }
  void release(Slot object) {
    if (object != 0 && --header(object).count == 0) destroy(object);
  }

  bool isCounted(TypeId scalar) const { return (*types_)[scalar].isCounted(); }
  bool holdsCounted(TypeId element) const;
  u64 slotsOf(TypeId element) const { return (*types_)[element].slots.size(); }
  /// For slots of these scalar types, whichever of them are counted.
  void retainAll(const Slot* slots, std::span<const TypeId> types);
  void releaseAll(const Slot* slots, std::span<const TypeId> types);

  /// Copies a slot of any scalar type over another.
  void assign(Slot& target, Slot value, TypeId scalar) {
    if (isCounted(scalar)) {
      retain(value);
      release(target);
    }
    target = value;
  }

  /// An object without counted slots, with the count 1 and its contents unset.
  Slot makeRaw(u64 size, u64 slots);
  Slot makeString(std::string_view text);
  /// Takes over neither.
  Slot join(Slot left, Slot right);
  /// Makes a string so many bytes longer, in place if nothing else holds it. The new bytes are unset.
  Slot lengthen(Slot string, u64 more);
  /// Likewise, but always in place: the caller puts the result in every slot that holds the string.
  Slot extend(Slot string, u64 more);
  char* bytes(Slot string) { return reinterpret_cast<char*>(slots(string)); }

  /// An array that nothing else holds, and that may therefore be written.
  Slot unshare(Slot array) { return array == 0 || header(array).count == 1 ? array : copy(array); }
  /// Unshares too. New elements are zero. `resize(0, element, n)` makes an array.
  Slot resize(Slot array, TypeId element, u64 size);
  /// Takes elements out of an array that nothing else holds. It moves those before or those behind, whichever are
  /// fewer.
  Slot erase(Slot array, u64 index, u64 count);

  /// Of a string that isn't empty. Good until the next call.
  Landmarks& landmarksOf(Slot string);

  /// Makes a string of each ASCII letter, and keeps them, so that taking a text apart allocates nothing.
  void makeLetters();
  /// The first of those, or zero if there are none. They lie side by side, in the smallest blocks.
  Slot letters() const { return letters_; }
  static constexpr u32 kLetters = 128;

  /// Set in the offset of a reference's step into a dictionary. In place of an index, such a step holds a dictionary
  /// that has just the key.
  static constexpr Slot kKeyStep = Slot{1} << 62;
  void forEachKey(Slot reference, auto visit) const {
    if (header(reference).element != kKeyed) return;
    for (u32 end = size(reference); end > 3; end -= 2) {
      if ((slots(reference)[end - 1] & kKeyStep) != 0) visit(slots(reference)[end - 2]);
    }
  }

 private:
  void destroy(Slot object);
  Slot copy(Slot array);
  Slot regrow(Slot object, u64 usedSlots, u64 wantedSlots);

  Arena arena_;
  const Types* types_ = nullptr;
  Seed seed_{};
  Slot letters_ = 0;
  LandmarkCache landmarks_;
};

}  // namespace fabula
