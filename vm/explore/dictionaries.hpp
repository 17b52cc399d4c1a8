#pragma once

#include "vm/events/runtime.hpp"
#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// The global dictionary in which an instruction looks up, adds or removes a key, or reads or writes a value. It may
/// do so in a copy that it has just loaded.
CellId dictionaryAt(const Summary& summary, NodeId instruction);
/// All such instructions.
std::vector<NodeId> accessesOf(const Summary& summary, CellId dictionary);
/// Whether it is a dictionary of single values that the game only uses by key, so that the order of its keys can't
/// matter.
bool isKeyed(const Slice& slice, CellId cell);

/// Numbers the keys of such dictionaries as they turn up. Each number has two variables: whether the key is there, and
/// its value. So a number without a key yet stands for one that no position has.
class Keys {
 public:
  /// With those of these games. Throws Restart.
  Keys(const Slice& slice, Refinements& refinements, const Runtime& started, const State* saved);

  /// How many numbers it has.
  u32 roomIn(CellId dictionary) const;
  /// Restarts with more room if there is none left.
  u32 numberOf(const State& state, CellId dictionary, Slot key);
  /// Of the key at this position in a copy of it.
  u32 numberAt(const State& state, CellId dictionary, Slot copy, Slot position);
  /// As the game would print it.
  std::string textOf(CellId dictionary, u32 number) const;

  /// Null if the game lacks the key.
  const Slot* valueIn(const State& state, CellId dictionary, u32 number) const;
  /// Adds the key if need be, and gives its value. Null if the number has none.
  Slot* enter(Runtime& runtime, CellId dictionary, u32 number) const;
  void remove(Runtime& runtime, CellId dictionary, u32 number) const;

 private:
  using Key = std::pair<Slot, std::string>;
  struct Dictionary {
    dictionary::Shape shape;
    u32 slot = 0;
    std::vector<Key> keys;

    Key keyFor(const Heap& heap, Slot key) const;
    Slot keyAt(const Heap& heap, Slot entries, u32 position) const;
  };

  const Module& module_;
  Refinements& refinements_;
  std::map<CellId, Dictionary> all_;
};

}  // namespace fabula::explore
