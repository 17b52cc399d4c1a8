#include <algorithm>
#include <utility>

#include "vm/analysis/summary.hpp"
#include "vm/bytecode/speech.hpp"
#include "vm/bytecode/traits.hpp"

namespace fabula {

/// Fills in one instruction's Step. Whatever isn't known to be harmless is an Effect.
class StepDescriber {
 public:
  StepDescriber(Summary& summary, Summary::NodeId id, const Instruction& instruction)
      : summary_(summary),
        module_(summary.module_),
        flow_(summary.flow_),
        id_(id),
        in_(instruction),
        function_(module_.functions[flow_[id].function]),
        inputs_(flow_[id].inputs),
        step_(summary.steps_[id]) {}

  void describe() {
    if (hasTrait(in_.op, kDivides)) return divide();
    if (hasTrait(in_.op, kInRegisters)) return;
    if (hasTrait(in_.op, kCalls) || in_.op == Op::CallValue) return call();
    switch (in_.op) {
      case Op::ToText:
        if (TypeId(in_.b).index > kDirection.index) step_.loads = {summary_.fieldAt({}, kNameSlot)};
        return;
      case Op::Load:
      case Op::Find:
      case Op::Lookup:
      case Op::Length: return access(function_.places[in_.b], true, false);
      case Op::Store: return access(function_.places[in_.a], false, true);
      case Op::Enter:
      case Op::Remove:
      case Op::Insert:
      case Op::Delete:
      case Op::Extend:
      case Op::Append:
      case Op::Resize: return access(function_.places[in_.a], true, true);
      case Op::Refer: return access(function_.places[in_.b], true, true);
      case Op::Builtin: return builtin(infoOf(static_cast<Builtin>(in_.a)));
      case Op::Fork: return function_.forks[in_.a].kind == Fork::Kind::Loop ? effect() : fork();
      case Op::LeaveScript:
        return require(
            std::ranges::all_of(function_.forks, [](const Fork& f) { return f.kind == Fork::Kind::Cutscene; }));
      case Op::Offer: step_.nature = Nature::Effect; return;
      case Op::Convert: return require(function_.registers[in_.a] == kInt);
      case Op::ReaFirsts:
      case Op::ReaSpawn:
      case Op::ReaDestroy:
      case Op::ReaCount:
      case Op::ReaNamed: step_.outside = true; return;
      case Op::ReaLoad:
      case Op::ReaSum:
      case Op::ReaStore: return economy();
      case Op::Line:
      case Op::Jump:
      case Op::JumpIf:
      case Op::JumpUnless:
      case Op::Return:
      case Op::EndBranch:
      case Op::FirstOfClass:
      case Op::CountOfClass:
      case Op::FirstsOfClass:
      case Op::AllOfClass:
      case Op::IsOfClass:
      case Op::FetchNative:
      case Op::FlushNative: return;
      default: return effect();
    }
  }

 private:
  using Nature = Summary::Nature;
  using Kind = Summary::Cell::Kind;
  using CellId = Summary::CellId;
  using NodeId = Summary::NodeId;

  void effect() { summary_.makeEffect(id_); }
  void require(bool harmless) {
    if (!harmless) effect();
  }
  void dependOn(NodeId value) {
    step_.nature = Nature::Effect;
    step_.vital.push_back(value);
  }

  void divide() {
    const std::optional<ValueFlow::Range> divisor = flow_.range(inputs_[1]);
    if (divisor && (divisor->least > 0 || divisor->most < -1)) return;
    in_.op == Op::DivideInt ? effect() : dependOn(inputs_[1]);
  }

  void fork() {
    const std::vector<Fork::Branch>& branches = function_.forks[in_.a].branches;
    step_.nature = std::ranges::any_of(branches, &Fork::Branch::background) ? Nature::Effect : Nature::Pause;
  }

  void economy() {
    step_.outside = true;
    const bool ownField =
        in_.op == Op::ReaLoad && function_.kind == Function::Kind::Rule && in_.b == 0 && !function_.parameters.empty();
    if (!ownField && (in_.op != Op::ReaSum || function_.registers[in_.a] != kReal)) dependOn(id_);
  }

  bool surelyLives(u32 reg, NodeId entity) const {
    if (summary_.losesEntities()) return false;
    if (reg == 0 && function_.owner) return true;
    // The globals get their values before any entity exists.
    const Instruction* source = flow_.instruction(flow_.origin(entity));
    return source != nullptr && source->op == Op::FirstOfClass && module_.initialized.empty() &&
           module_.classes[ClassId(source->b)].kind == Class::Kind::Single;
  }

  /// Of a key in a dictionary. The compiler uses that of a Find only where it has tested it.
  bool isFoundPosition(NodeId index) const {
    const Instruction* source = flow_.instruction(flow_.origin(index));
    return source != nullptr &&
           (source->op == Op::Lookup || source->op == Op::Enter || (source->op == Op::Find && flow_[id_].branch));
  }

  void access(const Place& place, bool loads, bool stores) {
    const std::size_t indexes = function_.list(place.steps).size() / 2;
    CellId cell;
    if (place.root == Place::Root::Global) cell = summary_.globalAt(place.offset);
    if (place.root == Place::Root::Field) {
      cell = summary_.fieldAt(ClassId(module_.types[function_.registers[place.base]].of), place.offset);
      if (!surelyLives(place.base, inputs_[indexes])) dependOn(inputs_[indexes]);
    }
    constexpr Op kMayFail[] = {Op::Refer, Op::Resize, Op::Lookup, Op::Insert, Op::Delete, Op::Extend};
    const bool mayFail = place.root == Place::Root::Reference || std::ranges::count(kMayFail, in_.op) != 0;
    if (mayFail || (indexes > 0 && !(indexes == 1 && isFoundPosition(inputs_[0])))) dependOn(id_);
    loads |= mayFail || indexes > 0;
    if (!cell) return;
    if (loads) step_.loads = {cell};
    if (stores) step_.stores = {cell};
    const Variable* variable = summary_[cell].variable;
    step_.outside = loads && variable != nullptr && variable->native;
    summary_.cells_[cell].referred |= in_.op == Op::Refer;
  }

  void call() {
    step_.callees = flow_.targets(in_);
    if (in_.op == Op::Run) step_.nature = Nature::Pause;
    if (in_.op == Op::GotoScript) effect();
    if (in_.op == Op::CallValue) dependOn(inputs_.back());
    if (in_.op == Op::CallMethod && !surelyLives(function_.list(in_.b)[0], inputs_[0])) dependOn(inputs_[0]);
    if (step_.callees.size() > 1) step_.vital.push_back(inputs_[0]);
    for (const FunctionId id : step_.callees) {
      const Function& callee = module_.functions[id];
      if (!callee.native) continue;
      const auto isVar = [&](TypeId type) { return module_.types[type].kind == TypeKind::Reference; };
      step_.outside = true;
      if (std::ranges::any_of(callee.parameters, isVar)) dependOn(id_);
      // Without a host, its result is the next answer.
      if (callee.latent || (callee.result != kVoid && summary_.uses(Builtin::GetPlayerInput)))
        step_.nature = Nature::Effect;
    }
  }

  ThingId thingIn(std::size_t operand) const { return ThingId(flow_.constant(inputs_[operand]).value_or(0) - 1); }
  bool isNoun(std::size_t operand) const {
    const NodeId source = flow_.origin(inputs_[operand]);
    const u8 nouns = summary_.nouns_[flow_[id_].function];
    return (nouns >= 1 && summary_.isCallOf(source, Builtin::Noun1)) ||
           (nouns == 2 && summary_.isCallOf(source, Builtin::Noun2));
  }
  /// Whether it is sure to be the one who has control.
  bool isPlayer(std::size_t operand) const {
    return module_.player &&
           (summary_.switchesPlayer() ? summary_.isCallOf(flow_.origin(inputs_[operand]), Builtin::CurrentPlayer)
                                      : thingIn(operand) == module_.player);
  }
  bool isThing(std::size_t operand) const { return thingIn(operand) || isNoun(operand) || isPlayer(operand); }
  bool isCharacter(std::size_t operand) const {
    return isPlayer(operand) || (thingIn(operand) && module_.things[thingIn(operand)].character);
  }
  bool isItem(std::size_t operand) const { return thingIn(operand) && module_.things[thingIn(operand)].item; }
  bool isNumber(std::size_t operand) const { return flow_.range(inputs_[operand]).has_value(); }

  std::vector<CellId> cellsOf(Kind kind, ThingId thing) const {
    if (thing) return {summary_.cell(kind, thing.index)};
    std::vector<CellId> all;
    for (const ThingId id : module_.things.ids()) all.push_back(summary_.cell(kind, id.index));
    return all;
  }

  std::vector<CellId> cellsOfPlayers(Kind kind) const {
    std::vector<CellId> cells;
    for (const ThingId id : summary_.players()) cells.push_back(summary_.cell(kind, id.index));
    return cells;
  }

  std::vector<CellId> cellsAt(Kind kind, std::size_t operand) const {
    return isPlayer(operand) ? cellsOfPlayers(kind) : cellsOf(kind, thingIn(operand));
  }

  /// The operands from `first` on, but for a line's text, decide how long it takes.
  void pause(bool harmless, std::optional<std::size_t> text = std::nullopt) {
    step_.nature = harmless ? Nature::Pause : Nature::Effect;
    for (std::size_t operand = 0; operand < inputs_.size(); ++operand) {
      if (operand != text) step_.vital.push_back(inputs_[operand]);
    }
  }

  void lastsFor(std::size_t operand, double micros) {
    if (step_.nature != Nature::Pause) return;
    const ValueFlow::Range range = *flow_.range(inputs_[operand]);
    step_.duration = {std::max(range.least, 0.0) * micros, std::max(range.most, 0.0) * micros};
  }

  void movesPlayer() {
    step_.positional = step_.movesPlayer = true;
    step_.moves = module_.player;
  }

  void movesFirst() {
    step_.positional = true;
    step_.moves = thingIn(0);
    if (isPlayer(0)) movesPlayer();
  }

  void walk(bool toThing) {
    const auto canWalk = [&](ThingId id) { return id && module_.things[id].room && module_.things[id].speed > 0; };
    const bool able = isPlayer(0) ? std::ranges::all_of(summary_.players(), canWalk) : canWalk(thingIn(0));
    pause(able && (toThing ? isThing(1) : isNumber(1) && isNumber(2)));
    movesFirst();
    step_.senses = cellsAt(Kind::Whereabouts, 0);
    // A noun's room is known wherever a sentence matters, since that says whether it is in reach.
    if (!toThing || isNoun(1)) return;
    for (const CellId cell : cellsAt(Kind::Whereabouts, 1)) step_.senses.push_back(cell);
  }

  void setLocation() {
    const ThingId thing = thingIn(0);
    step_.stores = cellsAt(Kind::Whereabouts, 0);
    const auto walks = [&](NodeId site) {
      const NodeId operand = flow_[site].inputs[0];
      const std::optional<u64> walker = flow_.constant(operand);
      return walker ? ThingId(*walker - 1) == thing : !summary_.isCallOf(flow_.origin(operand), Builtin::CurrentPlayer);
    };
    if (thing && !summary_.mayPlay(thing) && flow_.constant(inputs_[1]).value_or(0) != 0 &&
        std::ranges::none_of(summary_.sitesOf(Builtin::WalkToPos), walks) &&
        std::ranges::none_of(summary_.sitesOf(Builtin::WalkToObj), walks)) {
      return;
    }
    effect();
    movesFirst();
    step_.senses = step_.stores;
  }

  /// Where one player has control throughout, that one's room is no cell's business.
  void setRoom() {
    effect();
    if (module_.player) movesPlayer();
    if (summary_.switchesPlayer()) step_.senses = step_.stores = cellsOfPlayers(Kind::Whereabouts);
  }

  /// To switch a piece of floor starts every walk on it afresh. No noun is one.
  void showOrHide(const BuiltinInfo& info) {
    byRow(info);
    const auto isPiece = [&](CellId id) {
      return summary_[id].kind == Kind::Hidden && module_.things[ThingId(summary_[id].index)].floorOf;
    };
    if (isNoun(0) || std::ranges::none_of(step_.stores, isPiece)) return;
    effect();
    step_.positional = true;
    step_.senses = step_.stores;
  }

  /// What it leaves depends on who has the item.
  void takeAway(const BuiltinInfo& info) {
    byRow(info);
    if (summary_.sharesItems()) step_.loads = step_.stores;
  }

  /// The operand must name one of these, in a game with a production.
  void requireName(std::size_t operand, Resource kind) {
    if (!module_.production || kind == Resource::None) return;
    const std::optional<std::string_view> name = flow_.text(inputs_[operand]);
    const bool indexed = name && ((kind == Resource::SpriteOrThing && summary_.things_.contains(*name)) ||
                                  (nounOf(kind) == "sprite" && summary_.spriteNamed(*name)));
    if (!indexed && (!name || !declares(*module_.production, kind, *name))) dependOn(inputs_[operand]);
  }

  std::vector<CellId> visibilityCells() const {
    const std::optional<std::string_view> name = flow_.text(inputs_[0]);
    std::vector<CellId> cells;
    if (!name) {
      cells = cellsOf(Kind::Hidden, {});
      for (const auto& [sprite, cell] : summary_.sprites_) cells.push_back(cell);
    } else {
      const auto thing = summary_.things_.find(*name);
      if (thing != summary_.things_.end()) cells = cellsOf(Kind::Hidden, thing->second);
      if (const CellId sprite = summary_.spriteNamed(*name)) cells.push_back(sprite);
      if (!cells.empty()) return cells;
    }
    if (!module_.production) cells.push_back(summary_.cell(Kind::UndeclaredSprites));
    return cells;
  }

  /// Adds the cells of these GameParts, and gives the parts that have none.
  u32 addCells(u32 parts, std::vector<CellId>& cells) const {
    const auto take = [&](u32 part) { return (std::exchange(parts, parts & ~part) & part) != 0; };
    const auto add = [&](const std::vector<CellId>& more) { cells.insert(cells.end(), more.begin(), more.end()); };
    if (take(GamePart::Held)) add(cellsAt(Kind::Held, inputs_.size() - 1));
    if (take(GamePart::Hidden)) add(cellsAt(Kind::Hidden, 0));
    if (take(GamePart::Whereabouts)) add(cellsAt(Kind::Whereabouts, 0));
    if (take(GamePart::Visibility)) add(visibilityCells());
    if (take(GamePart::ThingPositions)) add({summary_.cell(Kind::ThingPositions)});
    if (take(GamePart::SpritePositions)) add({summary_.cell(Kind::SpritePositions)});
    if (take(GamePart::Texts)) add({summary_.cell(Kind::Texts)});
    if (take(GamePart::Overlays)) add({summary_.cell(Kind::Overlays)});
    if (take(GamePart::Descriptions)) add({summary_.cell(Kind::Descriptions)});
    if (take(GamePart::EntityNames)) add({summary_.fieldAt({}, kNameSlot)});
    if (take(GamePart::EntityPositions)) add({summary_.fieldAt({}, kPositionSlot)});
    return parts;
  }

  void fire() {
    const std::optional<std::string_view> event = flow_.text(inputs_[0]);
    bool awaited = true;
    if (event) step_.callees = summary_.listeners(*event, awaited);
    require(!awaited);
  }

  /// All that follows from its row. To write a part that has no cell is an Effect, unless nothing can read it.
  void byRow(const BuiltinInfo& info) {
    addCells(info.reads, info.is(kSafe) ? step_.loads : step_.senses);
    const u32 unseen = addCells(info.writes, step_.stores);
    const auto sees = [&](const BuiltinInfo& other) { return (other.reads & unseen) != 0; };
    step_.outside = (info.reads & GamePart::Clock) != 0;
    if (!info.is(kSafe) || (unseen != 0 && std::ranges::any_of(builtins(), sees))) return effect();
    for (std::size_t at = 0; at < info.names.size(); ++at) requireName(at, info.names[at]);
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
      const u32 reg = function_.list(in_.b)[at];
      const TypeKind type = module_.types[function_.registers[reg]].kind;
      if (type == TypeKind::Thing && !info.is(kTakesNone) && !isThing(at)) dependOn(inputs_[at]);
      if (type == TypeKind::Entity) require(surelyLives(reg, inputs_[at]));
      if (type == TypeKind::Room) {
        require(flow_.constant(inputs_[at]).value_or(0) != 0 ||
                (module_.startRoom && summary_.isCallOf(flow_.origin(inputs_[at]), Builtin::CurrentRoom)));
      }
    }
  }

  /// Of these, more is known than their rows say. Any other needs nothing here.
  void builtin(const BuiltinInfo& info) {
    switch (info.id) {
      using enum Builtin;
      case InventoryAdd: byRow(info); return require(isItem(0));
      case InventoryAddTo: byRow(info); return require(isCharacter(0) && isItem(1));
      case InventoryRemove:
      case InventoryRemoveFrom: return takeAway(info);
      case ShowThing:
      case HideThing:
      case Show:
      case Hide: return showOrHide(info);
      case TurnPlayer: byRow(info); return require(static_cast<bool>(module_.player));
      case SetLocation: return setLocation();
      case SetRoom:
      case SetRoomAt: return setRoom();
      case SetPosition: pause((thingIn(0) || isPlayer(0)) && isNumber(1) && isNumber(2)); return movesFirst();
      case WalkToPos: return walk(false);
      case WalkToObj: return walk(true);
      case WalkTo: return pause(isNumber(0) && isNumber(1) && !summary_.losesEntities());
      case Delay: pause(isNumber(0)); return lastsFor(0, 1e3);
      case WaitSeconds: pause(isNumber(0)); return lastsFor(0, 1e6);
      case SayLineFor: pause(isThing(0) && isNumber(2), 1); return lastsFor(2, 1e3);
      case SayLine:
        step_.duration = {static_cast<double>(kLineDuration), static_cast<double>(kLineDuration)};
        return pause(isThing(0), 1);
      case FireEvent: return fire();
      // Whether these can fail depends on how large their operand may get.
      case Floor:
      case Ceil:
      case Round:
      case ToInt:
      case Trunc: return;
      case Random: return require(flow_.range(inputs_[0]).value_or(ValueFlow::Range()).least >= 1);
      case GenerateMap: step_.outside = true; return dependOn(id_);
      default: return byRow(info);
    }
  }

  Summary& summary_;
  const Module& module_;
  const ValueFlow& flow_;
  NodeId id_;
  const Instruction& in_;
  const Function& function_;
  const std::vector<NodeId>& inputs_;
  Summary::Step& step_;
};

void Summary::describeSteps() {
  steps_.resize(flow_.nodes().size());
  callers_.resize(module_.functions.size());
  for (const NodeId id : flow_.nodes().ids()) {
    const Instruction* instruction = flow_.instruction(id);
    if (instruction == nullptr) continue;
    StepDescriber(*this, id, *instruction).describe();
    for (const CellId cell : steps_[id].loads) cells_[cell].loads.push_back(id);
    for (const CellId cell : steps_[id].stores) cells_[cell].stores.push_back(id);
    for (const FunctionId callee : steps_[id].callees) callers_[callee].push_back(id);
  }
}

}  // namespace fabula
