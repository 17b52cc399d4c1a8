#pragma once

#include "vm/explore/diagram.hpp"
#include "vm/explore/variables.hpp"

namespace fabula::explore {

/// Keeps the rooms in which items have been put down out of the sets, but for one item's at a time.
///
/// Such an item lies *somewhere*, or is *spotted*, and then a variable near the top of the diagram has its room. So all
/// rooms share the rest. A real position has several *views*: one in which nothing is spotted, and one for each item
/// that has been put down. All of them are reached if it is, and whatever is surely so in one is so in it.
///
/// It is off if the variables have none for the room. Then a position is its own view, and a rule has one reading.
class Spotlight {
 public:
  using Set = Diagrams::Set;
  using Relation = Diagrams::Relation;

  /// How much a search has allowed so far.
  enum class Phase : u8 {
    Dropping,  ///< What is put down stays there, so each play is a real one.
    Fetching,  ///< It is in reach everywhere, so each real play is among them.
    Spotting,
  };

  /// What a rule's outcome makes of views.
  struct Readings {
    Relation any = Diagrams::kNever;
    Relation dropping = Diagrams::kNever, fetching = Diagrams::kNever;  ///< What those phases have of it.
    Relation direct = Diagrams::kNever;   ///< Without the sentences whose object lies somewhere.
    Relation exact = Diagrams::kNever;    ///< Without any guess at where something lies.
    Relation guessed = Diagrams::kNever;  ///< As `direct` but spotting nothing, if that has a guess.

    Relation at(Phase phase) const {
      return phase == Phase::Spotting ? any : phase == Phase::Fetching ? fetching : dropping;
    }
  };
  static constexpr std::array kReadings{&Readings::any,    &Readings::dropping, &Readings::fetching,
                                        &Readings::direct, &Readings::exact,    &Readings::guessed};
  /// The members that have each variable's value, or one of the `others`.
  struct View {
    std::vector<u32> values;
    Facts others;
  };

  Spotlight(const Variables& variables, Diagrams& sets, Budget& budget);

  bool isOn() const { return spot_ != kNone; }
  /// Whether it is on, and the fact names the room of an item that can be put down anywhere.
  bool isPlace(Fact fact) const;
  /// Whether a member's value stands for more than one.
  static bool isVague(u32 value) { return value >= kSomewhere; }

  /// `objects` are the variables for where those of its sentence lie. At the start, an item in its own room stays
  /// exact.
  Readings read(const Facts& guard, const Facts& writes, std::array<u32, 2> objects = {kNone, kNone},
                bool isStart = false);
  /// Keeps the members in which the item lies somewhere.
  Relation somewhere(u32 place) { return sets_.change({{place, kSomewhere}}, {}); }

  /// Spots an item that lies somewhere in this place, where the guard holds.
  Relation spotting(Fact place, Facts guard);

  /// What is `won` once the player may look at another view of the same position. Only after all is spotted.
  Set withOtherViews(Set reached, Set won);

  const Facts& forgotten() const { return forgotten_; }
  /// Of real values, which also fit a member that has forgotten them.
  std::vector<View> viewsOf(std::span<const u32> values, Phase phase) const;
  /// The member that is the view of real values in which this item is spotted.
  std::vector<u32> memberFor(std::vector<u32> values, u32 spotted) const;
  /// Real values for a member, with what lies somewhere in this room.
  std::vector<u32> realValues(std::vector<u32> member, RoomId room) const;
  /// Whether the member is like these real values, but for where things have been put down.
  bool resembles(std::span<const u32> member, std::span<const u32> values) const;

 private:
  static constexpr u32 kSomewhere = 1 << 30, kSpotted = kSomewhere + 1;

  /// Which items that lie somewhere may be taken to lie where a guard wants them.
  enum class Guesses : u8 { None, ButObjects, All };
  struct Case {
    Facts guard, writes;
    std::array<u32, 2> objects;
    bool isStart;
    friend auto operator<=>(const Case&, const Case&) = default;
  };

  void add(Readings& to, const Readings& more);
  u32 spotOf(Fact place) const { return static_cast<u32>(variables_.bits(place)) + 1; }
  std::optional<Facts> guardOf(const Case& rule, u32 spotted, Guesses guesses) const;
  Relation relationOf(const Case& rule, u32 spotted, Guesses guesses, bool spots);

  const Variables& variables_;
  Diagrams& sets_;
  Account memory_;
  u32 spot_;  ///< The variable: 0 if nothing is spotted, or else 1 more than the room's index.
  std::vector<u32> places_;
  Facts forgotten_;
  std::map<Case, Readings> known_;
};

}  // namespace fabula::explore
