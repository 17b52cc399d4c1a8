#include <algorithm>
#include <cmath>

#include "vm/bytecode/verifier/checker.hpp"

namespace fabula::verifier {
namespace {

using Kind = Function::Kind;

bool isFinite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

bool startsWith(std::span<const TypeId> whole, std::span<const TypeId> start) {
  return whole.size() >= start.size() && std::equal(start.begin(), start.end(), whole.begin());
}

void checkValueShape(const Value& value) {
  require(value.kind <= Value::Kind::Dictionary, "a value's kind is unknown");
  const bool record = value.kind == Value::Kind::Record;
  require(value.kind >= Value::Kind::List || value.items.empty(), "a single value has items");
  require(value.keys.size() == (record ? value.items.size() : 0), "a value's keys don't match its items");
  for (const Value& item : value.items) checkValueShape(item);
}

class Tables {
 public:
  explicit Tables(Checker& checker) : checker_(checker), module_(checker.module) {}

  void check() {
    checker_.globalSlots();
    each("global", module_.globals, &Tables::global);
    for (const GlobalId id : module_.initialized) {
      require(module_.globals.has(id) && module_.globals[id].initializer, "a global to initialise has no initialiser");
    }
    each("message", module_.messages, &Tables::message);
    each("event", module_.events, &Tables::event);
    for (const ClassId id : module_.classes.ids()) {
      within("class", module_.classes[id].name, [&] { declaredClass(id); });
    }
    each("function", module_.functions, &Tables::method);
    story();
    economy();
    each("map", module_.maps, &Tables::map);
  }

 private:
  template <class Rows, class Row>
  void each(std::string_view what, const Rows& rows, void (Tables::*check)(const Row&)) {
    for (const Row& row : rows) within(what, row.name, [&] { (this->*check)(row); });
  }

  /// A function that the runtime calls by itself, with `self` of the class `self` if that is given.
  const Function& entry(FunctionId id, Kind kind, ClassId self, std::span<const TypeId> parameters, TypeId result) {
    const Function& function = checker_.function(id);
    require(function.kind == kind && !function.native, "a function is of the wrong kind");
    require(self ? checker_.expands(self, function.owner) : !function.owner, "a function is of the wrong class");
    checker_.spend(parameters.size());
    require(std::ranges::equal(std::span(function.parameters).subspan(self ? 1 : 0), parameters),
            "a function has the wrong parameters");
    require(checker_.assignable(function.result, result), "a function has the wrong result");
    return function;
  }

  void optionalEntry(FunctionId id, Kind kind, ClassId self, std::span<const TypeId> parameters = {},
                     TypeId result = kVoid) {
    if (id) entry(id, kind, self, parameters, result);
  }

  bool fits(const Value& value, TypeId id) const {
    const Type& type = module_.types[id];
    switch (value.kind) {
      case Value::Kind::None: return true;
      case Value::Kind::Bool: return id == kBool && (value.integer == 0 || value.integer == 1);
      case Value::Kind::Int: return id == kInt || id == kReal;
      case Value::Kind::Real: return id == kReal;
      case Value::Kind::String: return id == kString;
      case Value::Kind::Point: return id == kPoint;
      case Value::Kind::Name:
        return id == kThing || id == kRoom || id == kDirection || type.kind == TypeKind::Enum ||
               type.kind == TypeKind::Routine || type.kind == TypeKind::Entity || type.kind == TypeKind::ReaEntity;
      case Value::Kind::List:
        return type.kind == TypeKind::Array &&
               std::ranges::all_of(value.items, [&](const Value& item) { return fits(item, TypeId(type.of)); });
      case Value::Kind::Dictionary: {
        std::size_t at = 0;
        return type.kind == TypeKind::Dictionary && value.items.size() % 2 == 0 &&
               std::ranges::all_of(value.items, [&](const Value& item) {
                 return fits(item,
                             at++ % 2 == 0 ? keyOfDictionary(module_.types, id) : valueOfDictionary(module_.types, id));
               });
      }
      case Value::Kind::Record:
        return type.kind == TypeKind::Record &&
               std::ranges::equal(value.items, type.members,
                                  [&](const Value& item, const Member& member) { return fits(item, member.type); });
    }
    return false;
  }

  void typedValue(const Value& value, TypeId type) const {
    checkValueShape(value);
    require(fits(value, type), "a first value doesn't fit its type");
  }

  void variable(const Variable& row) {
    require(row.kind <= Variable::Kind::Local, "a variable's kind is unknown");
    typedValue(row.initial, row.type);
    if (row.owner) checker_.classOf(row.owner);
    require(row.state == kNone || (row.owner && row.state < module_.classes[row.owner].states.size()),
            "a variable's state doesn't exist");
    if (row.script) checker_.function(row.script);
    require(row.statement == kNone || (row.script && row.statement < module_.functions[row.script].statements.size()),
            "a variable's statement doesn't exist");
    if (!row.isHidden() || row.kind == Variable::Kind::Local) return;
    const bool flag = row.kind == Variable::Kind::Once || row.kind == Variable::Kind::Shuffle;
    require(row.type == (flag ? kBool : kInt), "a counter has the wrong type");
  }

  void global(const Variable& row) {
    variable(row);
    optionalEntry(row.initializer, Kind::Initializer, {});
  }

  void message(const Message& row) {
    for (const TypeId type : row.parameters) checker_.valueType(type);
  }

  void event(const Event& row) {
    optionalEntry(row.action, Kind::Action, {});
    require(!row.message || checker_.message(row.message).parameters.empty(), "its message has parameters");
  }

  void reactions(const std::vector<Reaction>& rows, ClassId self) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Message& taken = checker_.message(rows[i].message);
      require(i == 0 || rows[i - 1].message < rows[i].message, "reactions aren't sorted");
      optionalEntry(rows[i].gateway, Kind::Gateway, self, taken.parameters, kBool);
      optionalEntry(rows[i].handler, Kind::Handler, self, taken.parameters);
    }
  }

  void declaredClass(ClassId id) {
    const Class& row = module_.classes[id];
    require(row.kind <= Class::Kind::Abstract, "its kind is unknown");
    const auto slots = checker_.fieldSlots(id);
    require(startsWith(slots, checker_.fieldSlots({})), "Name, Position and Speed don't come first");
    for (const Variable& field : row.variables) {
      variable(field);
      require(!field.owner || checker_.expands(id, field.owner), "a field is another class's");
      optionalEntry(field.initializer, Kind::Initializer, id);
    }
    for (u32 index = 0; index < row.methods.size(); ++index) {
      const Function& function = checker_.function(row.methods[index]);
      require(checker_.expands(id, function.owner) && function.method == index, "a method is in the wrong place");
    }
    for (const ClassState& state : row.states) {
      optionalEntry(state.init, Kind::StateInit, id);
      optionalEntry(state.loop, Kind::StateLoop, id);
      optionalEntry(state.exit, Kind::StateExit, id);
      reactions(state.reactions, id);
      require(u64{state.firstSlot} + state.slotCount <= slots.size(), "a state's variables are out of range");
    }
    require(row.firstState == kNone || row.firstState < row.states.size(), "its first state doesn't exist");
    reactions(row.reactions, id);
    optionalEntry(row.constructor, Kind::Initializer, id);
    if (row.parent) inheritance(id, row, module_.classes[row.parent]);
  }

  void inheritance(ClassId id, const Class& child, const Class& parent) {
    const auto sameField = [](const Variable& mine, const Variable& inherited) {
      return mine.type == inherited.type && mine.native == inherited.native;
    };
    require(child.variables.size() >= parent.variables.size() &&
                std::equal(parent.variables.begin(), parent.variables.end(), child.variables.begin(), sameField) &&
                startsWith(checker_.fieldSlots(id), checker_.fieldSlots(child.parent)),
            "its fields don't start with its parent's");
    require(child.states.size() >= parent.states.size(), "it has fewer states than its parent");
    require(child.methods.size() >= parent.methods.size(), "it has fewer methods than its parent");
    for (std::size_t i = 0; i < parent.methods.size(); ++i) {
      if (child.methods[i] != parent.methods[i]) replaces(child.methods[i], checker_.function(parent.methods[i]));
    }
  }

  void replaces(FunctionId id, const Function& replaced) {
    const Function& function = checker_.function(id);
    checker_.spend(function.parameters.size());
    require(
        function.owner && replaced.owner && function.result == replaced.result &&
            std::ranges::equal(std::span(function.parameters).subspan(1), std::span(replaced.parameters).subspan(1)),
        "a method's parameters or result differ from those of the one that it replaces");
    require(!function.latent || replaced.latent, "a latent method replaces one that isn't");
  }

  void method(const Function& function) {
    if (function.method != kNone) replaces(module_.classes[function.owner].methods[function.method], function);
  }

  void story() {
    each("room", module_.rooms, &Tables::room);
    each("thing", module_.things, &Tables::thing);
    require(!module_.player || module_.things.has(module_.player), "the player doesn't exist");
    require(!module_.startRoom || module_.rooms.has(module_.startRoom), "the first room doesn't exist");
    each("script", module_.scripts, &Tables::script);
    each("condition", module_.conditions, &Tables::condition);
  }

  void room(const Room& row) {
    for (const auto* polygons : {&row.walkable, &row.holes}) {
      for (const Polygon& polygon : *polygons) {
        require(polygon.size() >= 3 && std::ranges::all_of(polygon, isFinite), "a polygon needs three finite corners");
      }
    }
  }

  void thing(const Thing& row) {
    require(!row.room || module_.rooms.has(row.room), "its room doesn't exist");
    require(isFinite(row.position) && isFinite(row.walkspot.value_or(Point{})) && std::isfinite(row.speed),
            "a number isn't finite");
    require(!row.carrier || module_.things.has(row.carrier), "who carries it doesn't exist");
    require(!row.floorOf ||
                (module_.rooms.has(row.floorOf) && row.floor.size() >= 3 && std::ranges::all_of(row.floor, isFinite)),
            "a piece of floor needs a room and three finite corners");
  }

  void script(const Script& row) {
    entry(row.body, Kind::Script, {}, {}, kVoid);
    for (const Trigger& each : row.triggers) trigger(each);
  }

  void trigger(const Trigger& row) {
    using Cause = Trigger::Kind;
    require(row.kind <= Cause::AnySentence, "a trigger's kind is unknown");
    const bool sentence = row.kind == Cause::Sentence, crossing = row.kind == Cause::Enter || row.kind == Cause::Leave;
    require(module_.verbs.has(row.verb) || (!sentence && !row.verb), "a trigger's verb doesn't exist");
    require(module_.rooms.has(row.room) || (!crossing && !row.room), "a trigger's room doesn't exist");
    require(row.objects.size() <= 2, "a sentence has more than two objects");
    require(!row.exit || (sentence && row.objects.size() == 1), "an exit's sentence needs one object");
    require(row.earlier.size() <= (row.kind == Cause::Event ? 2U : 0U), "a chain of events is too long");
    for (const ThingId object : row.objects) require(!object || module_.things.has(object), "an object doesn't exist");
    require(row.period >= 0 && (row.kind != Cause::Timer || !row.repeats || row.period > 0),
            "a timer's period is too short");
    optionalEntry(row.guard, Kind::Test, {}, {}, kBool);
  }

  void condition(const Condition& row) {
    require(row.kind <= Condition::Kind::Never, "its kind is unknown");
    entry(row.test, Kind::Test, {}, {}, kBool);
  }

  /// The fields that clauses name are looked up, and their types checked, as the economy is planned.
  void economy() {
    for (const ReaTypeId id : module_.reaTypes.ids()) checker_.columnSlots(id);
    each("REA type", module_.reaTypes, &Tables::reaType);
    each("REA action", module_.reaActions, &Tables::reaAction);
    for (const ReaRule& rule : module_.reaRules) {
      within("REA rule at", describe(module_, rule.location), [&] { reaRule(rule); });
    }
    each("REA entity", module_.reaWorld, &Tables::reaSeed);
  }

  void reaType(const ReaType& row) {
    for (const ReaField& field : row.columns) {
      const Type* type = &module_.types[field.type];
      while (type->kind == TypeKind::Array) type = &module_.types[TypeId(type->of)];
      require(type->kind <= TypeKind::Point || type->kind == TypeKind::ReaEntity, "a field has a type that REA lacks");
    }
    std::vector<ReaActionId> actions = row.actions;
    std::sort(actions.begin(), actions.end());
    require(actions.empty() || module_.reaActions.has(actions.back()), "an action doesn't exist");
    require(std::adjacent_find(actions.begin(), actions.end()) == actions.end(), "an action is listed twice");
  }

  void reaAction(const ReaAction& row) {
    for (const ReaTypeId target : row.targets) checker_.reaType(target);
    std::size_t pending = 0;
    for (const ReaTest& test : row.restriction) {
      require(test.kind <= ReaTest::Kind::Not, "a restriction's kind is unknown");
      const std::size_t taken = test.kind == ReaTest::Kind::Not ? 1 : test.kind >= ReaTest::Kind::And ? 2 : 0;
      require(pending >= taken, "a restriction lacks an operand");
      pending = pending - taken + 1;
      checkValueShape(test.target.literal);
    }
    require(pending <= 1, "a restriction lacks an operator");
    if (row.radius) checkValueShape(row.radius->literal);
    for (const ReaThreshold& threshold : row.thresholds) checkValueShape(threshold.level.literal);
    for (const auto* transfers : {&row.transfers, &row.outputs}) {
      for (const ReaTransfer& transfer : *transfers) {
        require(transfer.kind <= ReaTransfer::Kind::Set, "a transfer's kind is unknown");
        checkValueShape(transfer.amount.literal);
      }
    }
  }

  void ruleFunction(FunctionId id, ReaTypeId source, TypeId result) {
    const std::vector<TypeId>& parameters = checker_.function(id).parameters;
    const Type* taken = parameters.size() == 1 ? &module_.types[parameters[0]] : nullptr;
    require(source ? taken != nullptr && taken->kind == TypeKind::ReaEntity && taken->of == source.index
                   : parameters.empty(),
            "a function doesn't take the rule's source");
    entry(id, Kind::Rule, {}, parameters, result);
  }

  void reaRule(const ReaRule& row) {
    using Does = ReaRule::Kind;
    require(row.kind <= Does::Fire, "its kind is unknown");
    if (row.source || row.kind == Does::Assign || row.kind == Does::Remove) checker_.reaType(row.source);
    if (row.spawned || row.kind == Does::Spawn) checker_.reaType(row.spawned);
    if (row.when) ruleFunction(row.when, row.source, kBool);
    require(row.message
                ? row.kind == Does::Fire && row.arguments.size() == checker_.message(row.message).parameters.size()
                : row.arguments.empty(),
            "its arguments don't match its message");
    for (std::size_t at = 0; at < row.arguments.size(); ++at)
      ruleFunction(row.arguments[at], row.source, module_.messages[row.message].parameters[at]);
    require(row.writes.empty() || row.kind == Does::Assign || row.kind == Does::Spawn, "its kind writes nothing");
    for (const ReaRule::Write& write : row.writes) {
      const ReaType& written = module_.reaTypes[row.kind == Does::Spawn ? row.spawned : row.source];
      require(write.field < written.columns.size(), "a field doesn't exist");
      ruleFunction(write.value, row.source, written.columns[write.field].type);
    }
  }

  void reaSeed(const ReaSeed& row) {
    const ReaType& type = checker_.reaType(row.type);
    require(row.values.size() == type.columns.size(), "it doesn't have one value for each field");
    for (std::size_t i = 0; i < row.values.size(); ++i) typedValue(row.values[i], type.columns[i].type);
  }

  void map(const GridMap& row) {
    require(isMapSize(row.width, row.height), "its size is beyond the limits");
    require(u64{row.width} * row.height == row.solid.size(), "its tiles don't match its size");
    require(std::ranges::all_of(row.solid, [](u8 tile) { return tile <= 1; }), "a tile is neither solid nor open");
    for (const Transport& transport : row.transports) {
      require(isFinite(transport.first) && isFinite(transport.last) && isFinite(transport.arrival),
              "a number isn't finite");
    }
  }

  Checker& checker_;
  const Module& module_;
};

}  // namespace

void checkTables(Checker& checker) { Tables(checker).check(); }

void checkSignature(Checker& checker, const Function& function) {
  require(function.kind <= Kind::Rule && function.language <= Language::Rea, "its kind or language is unknown");
  if (function.result != kVoid) checker.valueType(function.result);
  std::size_t first = 0;
  for (const TypeId parameter : function.parameters) {
    const std::vector<TypeId>& slots = checker.type(parameter).slots;
    require(!slots.empty() && startsWith(std::span(function.registers).subspan(first), slots),
            "its registers don't start with its parameters");
    first += slots.size();
  }
  require(!function.native || (function.registers.size() == first && function.code.empty()), "it is native, with code");
  require(!function.native || function.kind == Kind::Routine, "it is native, but no routine");

  const bool script = function.kind == Kind::Script;
  require(!script || (function.latent && function.parameters.empty() && function.result == kVoid),
          "a script is latent, and takes and gives nothing");
  require(!function.latent || script || function.kind == Kind::Routine || function.kind == Kind::StateInit ||
              function.kind == Kind::StateLoop,
          "its kind can't be latent");
  if (!function.owner) return require(function.state == kNone && function.method == kNone, "it has no class");
  const Class& owner = checker.classOf(function.owner);
  require(!function.parameters.empty() && checker.type(function.parameters[0]).kind == TypeKind::Entity &&
              checker.type(function.parameters[0]).of == function.owner.index,
          "its first parameter isn't self");
  require(function.state == kNone || function.state < owner.states.size(), "its state doesn't exist");
  require(function.method == kNone || (function.method < owner.methods.size() && function.kind == Kind::Routine),
          "it isn't among its class's methods");
}

}  // namespace fabula::verifier
