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

Values after(Values values, const Facts& writes) {
  for (const Fact& fact : writes) values[fact.variable] = fact.value;
  return values;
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
        members.insert(after(Values(kVariables), {fact(), fact(), fact()}));
      return sampleOf(diagrams, members);
    };
    const Sample left = sample(), right = sample();
    const std::vector<std::pair<Facts, Facts>> rules{
        {{fact()}, {fact()}}, {{fact()}, {}}, {Facts(random() % 2, fact()), {fact()}}};
    const u32 watched = fact().variable;
    std::set<u32> values;
    Members either = right.members, both, onlyLeft, changed, sources;
    for (const Values& member : left.members) {
      either.insert(member);
      (right.members.contains(member) ? both : onlyLeft).insert(member);
      CHECK(diagrams.contains(right.set, member) == right.members.contains(member));
      values.insert(member[watched]);
      for (const auto& [guard, writes] : rules) {
        if (after(member, guard) != member) continue;
        changed.insert(after(member, writes));
        if (right.members.contains(after(member, writes))) sources.insert(member);
      }
    }
    Diagrams::Relation change = Diagrams::kNever;
    for (const auto& [guard, writes] : rules) change = diagrams.either(change, diagrams.change(guard, writes));
    CHECK(diagrams.unite(left.set, right.set) == sampleOf(diagrams, either).set);
    CHECK(diagrams.intersect(left.set, right.set) == sampleOf(diagrams, both).set);
    CHECK(diagrams.subtract(left.set, right.set) == sampleOf(diagrams, onlyLeft).set);
    CHECK(diagrams.image(left.set, change) == sampleOf(diagrams, changed).set);
    CHECK(diagrams.meets(left.set, change) == !changed.empty());
    CHECK(diagrams.preimage(left.set, right.set, change) == sampleOf(diagrams, sources).set);
    CHECK(diagrams.count(left.set) == static_cast<double>(left.members.size()));
    if (left.members.empty()) continue;
    CHECK(diagrams.anyMember(left.set) == *left.members.begin());
    CHECK(diagrams.valuesOf(left.set, watched) == Values(values.begin(), values.end()));
  }
}

}  // namespace fabula::explore
