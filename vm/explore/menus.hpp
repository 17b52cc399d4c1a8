#pragma once

#include <unordered_map>

#include "vm/explore/counters.hpp"
#include "vm/explore/variables.hpp"

namespace fabula::explore {

/// The options whose guards only look at variables. Such a guard is tested when the option is chosen, or just before
/// something changes what it reads, and not when the choice opens: so an open choice is one control, whatever is on
/// offer.
class Menus {
 public:
  struct Entry {
    NodeId offer;
    u32 begin = 0;  ///< Where the code of its guard and text starts. That goes on after the Offer either way.
    u32 end = 0;    ///< Where that code has let the option through: at the Offer, or where it adds to its list.
    GlobalId element, listed;    ///< The locals of an `option ... for`: the one in hand, and all that are on offer.
    std::vector<NodeId> code;    ///< That, and all that it calls.
    std::vector<u32> variables;  ///< Sorted.
    bool readsRoom = false;
    bool mayFail = false;
  };

  /// The text of an option that may or may not be on offer.
  static constexpr std::string_view kUntested{"\0", 1};

  Menus(const Slice& slice, const Variables& variables, const Refinements& refinements, bool lazy);

  /// Null unless the code of such an option starts at this instruction.
  const Entry* startingAt(NodeId instruction) const;
  /// Null unless the instruction is the Offer of such an option.
  const Entry* offeredAt(NodeId instruction) const;
  /// By where the option's own code starts.
  const Entry& of(FunctionId function, u32 pc) const { return entries_[byTarget_.at(flow_.at(function, pc).index)]; }
  /// Likewise, but null if its guard isn't tested late.
  const Entry* find(FunctionId function, u32 pc) const;
  /// Equal for guards that give the same, in any two games. `nameOf` must name one cell alike in both.
  std::string guardOf(const Entry& entry, const std::function<CellId(CellId)>& nameOf) const;
  /// A move's, for an option of the newest choice. It is the same whichever others of its list are on offer.
  i64 numberOf(const Runtime& runtime, std::size_t option) const;
  /// Where the option with that number stands among those on offer; their count if it doesn't.
  std::size_t placeOf(const Runtime& runtime, i64 number) const;
  /// Its text, with dots for what is only known in play.
  std::string labelOf(FunctionId function, u32 pc) const;

 private:
  std::optional<Entry> describe(Entry entry, u32 refused) const;
  std::optional<Entry> describeList(FunctionId function, u32 offer) const;
  bool readsWithinArray(NodeId instruction) const;
  bool mayBeCancelled(FunctionId function) const;

  const Slice& slice_;
  const ValueFlow& flow_;
  const Variables& variables_;
  std::vector<Entry> entries_;
  std::unordered_map<u32, u32> byStart_, byTarget_;
  mutable std::map<std::pair<Slot, std::string>, i64> elements_;  ///< Numbered as they turn up.
};

/// If this is the Offer of an `option ... for`, the local that lists its elements on offer.
GlobalId listOfOffer(const Summary& summary, NodeId instruction);

}  // namespace fabula::explore
