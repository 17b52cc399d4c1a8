#include "vm/explore/diagram.hpp"

#include <doctest/doctest.h>

#include <random>
#include <set>

namespace fabula::explore {
namespace {

using Values = std::vector<u32>;
using Members = std::set<Values>;

constexpr u32 kVariables = 52;

struct Sample {
  Diagrams::Set set = Diagrams::kEmpty;
  Members members;
};

/// Made one member at a time.
Sample sampleOf(Diagrams& diagrams, Members members) {
  Diagrams::Set set = Diagrams::kEmpty;
  for (const Values& member : members) set = diagrams.unite(set, diagrams.single(member));
  return {set, std::move(members)};
}

}  // namespace

TEST_CASE("diagrams agree with listed sets, and equal sets are one node") {
  std::mt19937 random(1);
  Budget budget(nullptr, u64{1} << 30);
  Diagrams diagrams(kVariables, budget);
  for (int round = 0; round < 150; ++round) {
    // Few variables vary, so that some blocks have one path and some have more.
    const auto variable = [&] { return static_cast<u32>(random() % kVariables); };
    const std::array<u32, 3> varying{variable(), variable(), variable()};
    const auto fact = [&] { return Fact{varying[random() % 3], static_cast<u32>(random() % 3)}; };
    const auto sample = [&] {
      Members members;
      for (u32 count = random() % 9; count > 0; --count)
        members.insert(after({0, Values(kVariables)}, {0, {fact(), fact(), fact()}}).values);
      return sampleOf(diagrams, members);
    };
    const Sample left = sample(), right = sample();
    const Fact guard = fact();
    const Outcome outcome{0, {fact()}};
    Members either = right.members, both, onlyLeft, changed, sources;
    for (const Values& member : left.members) {
      either.insert(member);
      (right.members.contains(member) ? both : onlyLeft).insert(member);
      CHECK(diagrams.contains(right.set, member) == right.members.contains(member));
      CHECK((diagrams.valueMasks(left.set)[guard.variable] >> member[guard.variable] & 1) == 1);
      if (member[guard.variable] != guard.value) continue;
      const Values next = after({0, member}, outcome).values;
      changed.insert(next);
      if (right.members.contains(next)) sources.insert(member);
    }
    const Diagrams::Change change = diagrams.change({guard}, outcome.writes);
    CHECK(diagrams.unite(left.set, right.set) == sampleOf(diagrams, either).set);
    CHECK(diagrams.preimage(left.set, right.set, diagrams.change({}, {})) == sampleOf(diagrams, both).set);
    CHECK(diagrams.subtract(left.set, right.set) == sampleOf(diagrams, onlyLeft).set);
    CHECK(diagrams.image(left.set, change) == sampleOf(diagrams, changed).set);
    CHECK(diagrams.preimage(left.set, right.set, change) == sampleOf(diagrams, sources).set);
    CHECK(diagrams.count(left.set) == static_cast<double>(left.members.size()));
    if (!left.members.empty()) CHECK(diagrams.anyMember(left.set) == *left.members.begin());
  }
}

}  // namespace fabula::explore
