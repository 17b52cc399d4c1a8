#pragma once

#include <unordered_map>

#include "vm/events/runtime.hpp"
#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// The tracked memory that is a position's variables: numbers, bools and texts among the globals, and what is held,
/// hidden and where. Those that belong to one puzzle are numbered side by side, which keeps diagrams small.
class Variables {
 public:
  /// `started` has the first values, and has run nothing. No variable gets more than `mostValues`.
  Variables(const Slice& slice, const Runtime& started, u32 mostValues);

  u32 size() const { return static_cast<u32>(all_.size()); }
  u32 mostValues(u32 variable) const { return all_[variable].mostValues; }
  u32 valueCount(u32 variable) const { return static_cast<u32>(all_[variable].values.size()); }
  CellId cellOf(u32 variable) const { return all_[variable].cell; }
  /// None if no variable holds it.
  u32 ofCell(CellId cell) const { return byCell_[cell]; }
  u32 ofGlobal(u32 slot) const { return byGlobalSlot_[slot]; }
  u32 ofSprite(const Program::SpriteInfo& sprite) const;

  /// The bits that stand for the value. For a Whereabouts, the room's index.
  Slot bits(Fact fact) const { return all_[fact.variable].values[fact.value].bits; }
  /// As the game would print it.
  std::string text(Fact fact) const;

  void store(Runtime& runtime, Fact fact) const;
  /// The number of the value that it has, if that has one.
  u32 find(const Runtime& runtime, u32 variable) const;
  /// Gives it one if need be. Throws Undecided if there are too many.
  u32 number(const Runtime& runtime, u32 variable);

 private:
  struct Content {
    Slot bits = 0;
    std::string text;
    friend auto operator<=>(const Content&, const Content&) = default;
  };
  struct Entry {
    CellId cell;
    CellKind kind;
    u32 index = 0;  ///< The slot or the thing.
    TypeId type = kBool;
    const Program::SpriteInfo* sprite = nullptr;
    u32 mostValues = 2;
    std::vector<Content> values;
    std::map<Content, u32> numbers;
  };

  void add(CellId cell, const Program& program, u32 mostValues);
  static Content read(const Runtime& runtime, const Entry& entry);

  const Summary& summary_;
  std::vector<Entry> all_;
  Table<CellId, u32> byCell_;
  std::vector<u32> byGlobalSlot_;
  std::unordered_map<const Program::SpriteInfo*, u32> bySprite_;
};

/// The cells in an order that keeps those that the same scripts use close together.
std::vector<CellId> clustered(const Slice& slice, const std::vector<CellId>& cells);

/// For a variable or field that outgrows the search.
Undecided tooManyValues(std::string_view name, Location location, u32 most);

/// A text or an array that grows takes memory in proportion to the square of its number of values.
inline constexpr u32 kMostCountedValues = 1024;

}  // namespace fabula::explore
