#include "worlds.hpp"

#include <cmath>
#include <limits>

namespace fabula::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity(), kNan = std::numeric_limits<double>::quiet_NaN();

ReaOperand field(const char* name) { return {.field = name}; }
ReaOperand real(double number) { return {.literal = Value::ofReal(number)}; }

ReaTest randomComparison(Dice& dice) {
  using Kind = ReaTest::Kind;
  const Kind equality = dice.pick({Kind::Equal, Kind::NotEqual});
  const Kind any = dice.oneIn(2) ? equality : static_cast<Kind>(dice.below(6));
  switch (dice.below(14)) {
    case 0: return {any, "Rank", field("Rank")};
    case 1: return {any, "Team", field("Rank")};
    case 2: return {any, "Huge", field("Huge")};
    case 3: return {any, "Tag", field("Tag")};
    case 4: return {equality, "Boss", field("Boss")};
    case 5: return {equality, "Flag", field("Flag")};
    case 6: return {equality, "Push", field("Push")};
    case 7: return {any, "Gold", field("Life")};
    case 8: return {any, "Team", {.literal = Value::ofInt(1)}};
    case 9: return dice.pick<ReaTest>({{any, "Tag", {.literal = Value::ofString("b")}}, {equality, "Boss", {}}});
    default: return {any, "Team", field("Team")};
  }
}

void addRestriction(std::vector<ReaTest>& tests, Dice& dice, u32 depth) {
  if (depth == 0) {
    tests.push_back(randomComparison(dice));
  } else {
    addRestriction(tests, dice, depth - 1);
    addRestriction(tests, dice, dice.below(depth));
    tests.push_back({dice.oneIn(3) ? ReaTest::Kind::Or : ReaTest::Kind::And});
  }
  if (dice.oneIn(6)) tests.push_back({ReaTest::Kind::Not});
}

ReaTransfer randomTransfer(Dice& dice) {
  using Kind = ReaTransfer::Kind;
  const bool constant = dice.oneIn(2);
  const Kind any = dice.pick({Kind::Add, Kind::Subtract, Kind::Set});
  const double factor = dice.pick({1.0, 1.0, 0.25, -3.0});
  switch (dice.below(14)) {
    case 0: return {any, constant, "Push", field("Push"), factor};
    case 1: return {Kind::Set, constant, "Count", field("Huge"), dice.pick({1.0, -1.0})};
    case 2: return {Kind::Set, constant, "Count", dice.pick({field("Team"), {.literal = Value::ofInt(-2)}}), 3};
    case 3: return {Kind::Set, constant, "Tag", dice.pick({field("Tag"), {.literal = Value::ofString("taken")}})};
    case 4: return {Kind::Set, constant, "Boss", dice.pick({field("Boss"), {}, {.literal = Value::ofName("e0")}})};
    case 5: return {Kind::Set, constant, "Flag", field("Flag")};
    case 6: return {Kind::Set, constant, "Tags", field("Tags")};
    case 7: return {any, true, "Gold", field("Team"), factor};
    default:
      return {any, constant, dice.pick({"Gold", "Life"}), dice.pick({field("Gold"), field("Life"), real(1.5)}), factor};
  }
}

ReaAction randomAction(Dice& dice, bool inserts) {
  ReaAction action{.name = "Act", .targetsSelf = dice.oneIn(6)};
  action.targets = dice.pick<std::vector<ReaTypeId>>({{kShip}, {kShip}, {kBase}, {kBase, kShip}});
  if (action.targetsSelf && dice.oneIn(2)) action.targets.clear();
  if (!dice.oneIn(5)) addRestriction(action.restriction, dice, dice.pick({0U, 0U, 0U, 1U, 1U, 2U, 3U}));
  if (!dice.oneIn(3)) {
    action.radius = dice.pick({real(5), real(13), real(13), real(40), real(400), field("Reach"), field("Reach"),
                               field("Team"), dice.pick({real(0), real(-1), real(kInfinity)})});
  }
  for (u32 left = 1 + dice.below(2); left > 0; --left) action.transfers.push_back(randomTransfer(dice));
  if (inserts && dice.oneIn(3)) {
    const bool onlyShips = action.targets == std::vector{kShip} && !action.targetsSelf;
    action.inserts.push_back(dice.pick<ReaInsert>(
        {{"Tag", "Tags"}, {"Team", "Seen"}, {"Rank", "Seen"}, {"Push", "Trail"}, {onlyShips ? "" : "Boss", "Mates"}}));
  }
  if (action.targets == std::vector{kBase} && !action.targetsSelf && dice.oneIn(2)) {
    action.thresholds.push_back({"Gold", real(20.0173)});
    action.outputs.push_back({ReaTransfer::Kind::Add, false, "Wall", field("Life")});
  } else if (dice.oneIn(3)) {
    action.thresholds.push_back(dice.pick<ReaThreshold>({{"Life", real(50.0173)}, {"Team", field("Count")}}));
    if (dice.oneIn(2)) action.thresholds.push_back({"Flag", {.literal = Value::ofBool(true)}});
    for (u32 left = 1 + dice.below(2); left > 0; --left) action.outputs.push_back(randomTransfer(dice));
  }
  return action;
}

}  // namespace

Point randomPlace(Dice& dice, u32 shape, double side) {
  const Point anywhere{dice.between(-side, side), dice.between(-side, side)};
  switch (shape) {
    case 0: return {std::floor(anywhere.x), std::floor(anywhere.y)};
    case 1: return Point{1e4 * dice.below(3), 1e6 * dice.below(2)} + anywhere * 0.3;
    case 2: return {anywhere.x * 4, 7};
    case 3: return anywhere * std::pow(0.5, dice.below(12));
    case 4: return dice.oneIn(8) ? anywhere : Point{3, 4};
    default: return anywhere;
  }
}

Module twoTypes() {
  Module module;
  const auto typeOf = [&](TypeKind kind, u32 of) {
    for (const TypeId id : module.types.ids()) {
      if (module.types[id].kind == kind && module.types[id].of == of) return id;
    }
    return module.types.add({.kind = kind, .of = of, .slots = {TypeId(module.types.size())}});
  };
  const TypeId ship = typeOf(TypeKind::ReaEntity, kShip.index);
  const auto listOf = [&](TypeId element) { return typeOf(TypeKind::Array, element.index); };
  std::vector<ReaField> fields = {{"Position", kPoint},
                                  {"Push", kPoint},
                                  {"Reach", kReal},
                                  {"Rank", kReal},
                                  {"Gold", kReal},
                                  {"Life", kReal},
                                  {"Team", kInt},
                                  {"Huge", kInt},
                                  {"Count", kInt},
                                  {"Flag", kBool},
                                  {"Tag", kString},
                                  {"Boss", ship},
                                  {"Tags", listOf(kString)},
                                  {"Seen", listOf(kReal)},
                                  {"Trail", listOf(kPoint)},
                                  {"Mates", listOf(ship)}};
  layOut(module.types);
  for (const char* name : {"Ship", "Base"}) {
    u32 slot = 0;
    for (ReaField& column : fields) column.slot = std::exchange(slot, slot + slotCount(module.types, column.type));
    module.reaTypes.add({.name = name, .columns = fields});
    fields.push_back({"Wall", kReal});
    std::ranges::reverse(fields);
  }
  return module;
}

void addRandomActions(Module& module, Dice& dice, bool inserts) {
  for (u32 left = 1 + dice.below(3); left > 0; --left) {
    const ReaActionId id = module.reaActions.add(randomAction(dice, inserts));
    const u32 sources = dice.pick({1U, 1U, 2U, 3U});
    for (const ReaTypeId type : {kShip, kBase}) {
      if ((sources >> type.index & 1) != 0) module.reaTypes[type].actions.push_back(id);
    }
  }
}

World randomWorld(const Module& module, Dice& dice, u32 size) {
  const u32 shape = dice.below(7), teams = dice.pick({2U, 4U, 4U, size}), baseOdds = dice.pick({2U, 3U, 40U});
  const bool outliers = dice.oneIn(3), strange = dice.oneIn(4);
  World world;
  std::vector<std::string> ships;
  for (u32 i = 0; i < size; ++i) {
    ReaSeed& seed = world.emplace_back(ReaSeed{"e" + std::to_string(i), i > 0 && dice.oneIn(baseOdds) ? kBase : kShip});
    if (seed.type == kShip) ships.push_back(seed.name);
    Point place = randomPlace(dice, shape, 3 * std::sqrt(size));
    if (outliers && dice.oneIn(12)) place = place + Point{dice.pick({1e9, -1e17, 0.0}), dice.pick({1e9, 0.0})};
    if (strange && dice.oneIn(12)) place.x = dice.pick({kNan, kInfinity, -kInfinity, 1e308, -1e308, 1e-200});
    const auto odd = [&](double usual) {
      return strange && dice.oneIn(12) ? dice.pick({kNan, kInfinity, -0.0, -1.0}) : usual;
    };
    for (const ReaField& column : module.reaTypes[seed.type].columns) {
      Value& value = seed.values.emplace_back();
      if (column.name == "Position") value = Value::ofPoint(place);
      if (column.name == "Push") value = Value::ofPoint({1.0 * dice.below(2), 1.0 * dice.below(3)});
      if (column.name == "Reach")
        value = Value::ofReal(odd(dice.oneIn(15) ? 300 : dice.pick({0.0, 1.0, 5.0, 10.0, 13.0})));
      if (column.name == "Rank") value = Value::ofReal(odd(dice.below(5) * 0.5));
      if (column.name == "Gold" || column.name == "Life") value = Value::ofReal(dice.between(0, 100));
      if (column.name == "Team" || column.name == "Count") value = Value::ofInt(dice.below(teams));
      if (column.name == "Huge")
        value = Value::ofInt((size < 500 ? dice.pick({-1, 0, 1}) * (i64{1} << 54) : -2) + dice.below(4));
      if (column.name == "Flag") value = Value::ofBool(dice.oneIn(2));
      if (column.name == "Tag") value = Value::ofString(dice.pick({"", "a", "b", "ab", "é"}));
      if (column.name == "Tags" && dice.oneIn(2)) value = Value::ofList({Value::ofString(seed.name)});
      if (column.name == "Boss" && !dice.oneIn(4))
        value = Value::ofName(ships[dice.below(std::min<std::size_t>(teams, ships.size()))]);
    }
  }
  return world;
}

}  // namespace fabula::testing
