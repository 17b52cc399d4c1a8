#include <algorithm>

#include "vm/tune/translate/translator.hpp"

namespace fabula::tune {
namespace {

/// Each takes a few scratch registers.
constexpr std::size_t kMostSteps = 4;

/// Moves a path's end along within the value that it leads to.
void shift(Path& path, u32 slots) { (path.steps.empty() ? path.offset : path.steps.back().slot) += slots; }

u16 joinFlags(bool isInt, bool takes) { return static_cast<u16>((isInt ? 1 : 0) | (takes ? 2 : 0)); }

}  // namespace

/// A reference that hasn't been made stands for its own path. Nothing for one that is too long, or leads nowhere.
std::optional<Path> Translator::pathOf(const Place& place) {
  Path path{.root = place.root};
  std::span<const TypeId> slots;
  if (place.root == Place::Root::Register) {
    path.base = scope().base;
    path.depth = scope().site->depth;
    slots = function().registers;
  } else if (place.root == Place::Root::Global) {
    slots = program_.globalSlots;
  } else {
    const Known base = known(reg(place.base));
    if (base.isConstant()) return std::nullopt;
    path = base.path ? *base.path : Path{.root = place.root, .base = static_cast<u32>(base.bits)};
    const u32 of = module_.types[function().registers[place.base]].of;
    if (place.root == Place::Root::Reference) slots = module_.types[TypeId(of)].slots;
    if (place.root == Place::Root::Field && of != kNone) slots = program_.classes[ClassId(of)].slots;
  }
  shift(path, place.offset);
  const std::span<const u32> steps = function().list(place.steps);
  if (path.steps.size() + steps.size() / 2 > kMostSteps) return std::nullopt;
  for (std::size_t at = 0; at < steps.size(); at += 2) {
    const Type& element = module_.types[TypeId(module_.types[slots[at == 0 ? place.offset : steps[at - 1]]].of)];
    slots = element.slots;
    path.keyed |= element.isEntry();
    path.steps.push_back({reg(steps[at]), steps[at + 1], static_cast<u32>(slots.size())});
  }
  return path;
}

Translator::Spot Translator::rootOf(const Path& path, bool toWrite) {
  using enum Spot::Form;
  switch (path.root) {
    case Place::Root::Register: return {.form = Register, .base = path.base + path.offset};
    case Place::Root::Global: return {.form = Global, .offset = path.offset, .memory = globalMemory(path.offset)};
    case Place::Root::Field:
      if (toWrite && path.offset - kPositionSlot < 2) emit({.kind = Kind::Moved, .b = path.base});
      if (isSelf(Known::in(path.base)))
        return {.form = Self, .offset = path.offset, .memory = fieldMemory(path.offset)};
      return {Address, derive({.kind = Kind::Fields, .b = path.base}, kArena), 0, path.offset,
              fieldMemory(path.offset)};
    default:
      return {Address, derive({.kind = toWrite ? Kind::FollowOwn : Kind::Follow, .b = path.base}, kArena | kShape), 0,
              path.offset, kAnyScalar};
  }
}

Node Translator::loadFrom(const Spot& spot, bool toWrite) {
  switch (spot.form) {
    case Spot::Form::Global: return {.kind = Kind::LoadGlobal, .k = spot.offset};
    case Spot::Form::Self: return {.kind = Kind::LoadSelf, .k = spot.offset};
    case Spot::Form::Address: return {.kind = Kind::LoadAt, .b = spot.base, .k = spot.offset};
    default: return {.kind = toWrite ? Kind::LoadOwnElement : Kind::LoadElement, .b = spot.base, .c = spot.index};
  }
}

u32 Translator::arrayAt(const Spot& spot, bool toWrite) {
  return spot.form == Spot::Form::Register ? operand(spot.base) : derive(loadFrom(spot, toWrite), kShape);
}

Translator::Spot Translator::locate(const Path& path, bool toWrite) {
  if (toWrite && path.root == Place::Root::Register) {
    settle(path.base + path.offset);
    beforeWrite(path.base + path.offset);
  }
  Spot spot = rootOf(path, toWrite);
  for (const Path::Step& step : path.steps) {
    const u32 array = arrayAt(spot, toWrite), index = operand(step.index);
    spot = {Spot::Form::Element, array, index, 0, kElements};
    if (step.stride == 1) continue;
    const Node element{toWrite ? Kind::OwnElement : Kind::Element, 0, array, index, step.stride};
    spot = {Spot::Form::Address, derive(element, kArena | kShape), 0, step.slot, kElements};
  }
  return spot;
}

/// The same slot, to be written through an address.
Translator::Spot Translator::addressOf(const Spot& spot) {
  const auto from = [&](const Node& node, Memory read, u32 offset) {
    return Spot{Spot::Form::Address, derive(node, read), 0, offset, spot.memory};
  };
  switch (spot.form) {
    case Spot::Form::Register: return from({Kind::Registers}, 0, spot.base);
    case Spot::Form::Global: return from({Kind::Globals}, 0, spot.offset);
    case Spot::Form::Self: return from({Kind::Fields}, kArena, spot.offset);
    case Spot::Form::Element: return from({Kind::OwnElement, 0, spot.base, spot.index, 1}, kArena | kShape, 0);
    default: return spot;
  }
}

/// An array that goes into itself has to be copied, which shows in its count unless the register that it comes from is
/// the very one that the path starts at.
bool Translator::canPutInto(const Path& path, std::span<const u32> values) {
  return std::ranges::none_of(values, [&](u32 value) {
    const Known source = known(value);
    if (holdingOf(value) != Holding::Array || source.isConstant()) return false;
    if (path.root == Place::Root::Reference) return isPinned(static_cast<u32>(source.bits));
    const u32 root = path.base + path.offset;
    return path.root == Place::Root::Register && (source.isIn(root) || value == root);
  });
}

void Translator::access(const Instruction& in) {
  const bool reads = in.op == Op::Load || in.op == Op::Length;
  if (reads) beforeWrite(reg(in.a));
  const std::optional<Path> path = pathOf(function().places[reads ? in.b : in.a]);
  if (!path) return leaveToPlain();
  switch (in.op) {
    case Op::Load: return load(reg(in.a), locate(*path, false));
    case Op::Length:
      return produce(reg(in.a),
                     {.kind = program_.dictionaries[function().places[in.b].type] ? Kind::KeyCount : Kind::Length,
                      .b = arrayAt(locate(*path, false), false)},
                     kShape);
    case Op::Store: return store(*path, reg(in.b));
    default: return changeArray(in, *path);
  }
}

void Translator::load(u32 target, const Spot& spot) {
  if (spot.form == Spot::Form::Register) return assign(target, known(spot.base));
  Node node = loadFrom(spot, false);
  switch (holdingOf(target)) {
    case Holding::Bits: return produce(target, node, spot.memory | kShape);
    case Holding::Array: return overwrite({Kind::Assign, target, derive(node, kShape)});
    default:
      node.a = takeScratch();
      emit(node);
      return assign(target, Known::in(node.a));
  }
}

void Translator::store(const Path& path, u32 source) {
  if (path.root == Place::Root::Register && path.steps.empty()) return assign(path.base + path.offset, known(source));
  if (!canPutInto(path, {&source, 1})) return leaveToPlain();
  const Holding holding = holdingOf(source);
  if (holding != Holding::Bits) flushBorrowed();
  // A constant comes first, so that finding an entity's fields and storing there are one operation.
  if (known(source).isConstant()) operand(source);
  Spot spot = locate(path, true);
  const u32 value = operand(source);
  if (holding != Holding::Bits) {
    const Kind kind = spot.form == Spot::Form::Global ? Kind::AssignGlobal
                      : spot.form == Spot::Form::Self ? Kind::AssignSelf
                                                      : Kind::AssignAt;
    if (kind == Kind::AssignAt) spot = addressOf(spot);
    emit({kind, 0, spot.base, value, spot.offset});
    return changed(holding == Holding::Array ? kShape : 0);
  }
  switch (spot.form) {
    case Spot::Form::Global: emit({.kind = Kind::StoreGlobal, .c = value, .k = spot.offset}); break;
    case Spot::Form::Self: emit({.kind = Kind::StoreSelf, .c = value, .k = spot.offset}); break;
    case Spot::Form::Address: emit({Kind::StoreAt, 0, spot.base, value, spot.offset}); break;
    default: {
      // A register that holds its own count may get a copy: all that is known of its length and elements stays true.
      const bool mayCopy = path.root == Place::Root::Register && path.steps.size() == 1 &&
                           spot.base == path.base + path.offset && !isPinned(spot.base);
      emit({Kind::StoreElement, value, spot.base, spot.index, 0, mayCopy});
    }
  }
  changed(spot.memory);
  Node stored = loadFrom(spot, false);
  stored.a = value;
  remember(stored, spot.memory | kShape);
}

void Translator::changeArray(const Instruction& in, const Path& path) {
  const TypeId element(module_.types[function().places[in.a].type].of);
  const std::vector<u32> values = in.op == Op::Append ? registers(in.b) : std::vector{reg(in.b)};
  if (!hasRoomFor(values.size()) || !canPutInto(path, values)) return leaveToPlain();
  const bool counted = std::ranges::any_of(values, [&](u32 value) { return holdingOf(value) != Holding::Bits; });
  flushBorrowed();
  if (values.size() > 1) flushAbove();
  const Spot spot = locate(path, true), address = addressOf(spot);
  const Kind kind = in.op == Op::Resize ? Kind::Resize : counted ? Kind::AppendCounted : Kind::Append;
  emit({kind, address.offset, address.base, sideBySide(values), element.index, static_cast<u16>(values.size())});
  if (spot.form == Spot::Form::Register) afterWrite(spot.base);
  changed(kArena | kShape);
}

void Translator::refer(u32 target, const Place& place) {
  beforeWrite(target);
  std::optional<Path> path = pathOf(place);
  if (!path || path->keyed) return leaveToPlain();
  // The reference is made later if at all, from registers that nothing changes behind the translator's back.
  const auto steady = [&](u32& index, u32 own) {
    const Known value = known(own);
    const bool shared = value.form == Known::Form::Register && value.bits < scope().end;
    if (!shared) settle(own);
    index = shared ? static_cast<u32>(value.bits) : own;
    return !isPinned(index);
  };
  bool lasts = place.root != Place::Root::Field || steady(path->base, reg(place.base));
  for (Path::Step& step : path->steps) lasts &= steady(step.index, step.index);

  const Spot spot = locate(*path, false);
  if (spot.form == Spot::Form::Element) derive({Kind::Element, 0, spot.base, spot.index, 1}, kArena | kShape);
  const bool same = path->root == Place::Root::Reference && path->offset == 0 && path->steps.empty();
  assign(target, same ? Known::in(path->base) : Known{Known::Form::Reference, 0, std::make_shared<Path>(*path)});
  if (!lasts) settle(target);
}

/// Letting go can't be put off: a count too many would have the array copied.
void Translator::clear(u32 target) {
  if (holdingOf(target) == Holding::Bits) return assign(target, Known::constant(0));
  if (isNeeded(target)) return overwrite({Kind::Drop, target});
  assign(target, Known::constant(0));
  emit({.kind = Kind::Drop, .a = target, .form = Node::Form::Optional});
}

void Translator::toText(const Instruction& in) {
  const std::vector<u32> values = registers(in.c);
  if (TypeId(in.b) == kString) return assign(reg(in.a), known(values[0]));
  if (const Instruction* next = ahead(1, Op::Join); next != nullptr && TypeId(in.b) == kInt && next->c == in.a &&
                                                    next->b != in.a && (next->a == in.a || !isNeededAfter(in.a, 1))) {
    return join(*next, values[0], true, 1);
  }
  if (!hasRoomFor(values.size())) return leaveToPlain();
  beforeWrite(reg(in.a));
  if (TypeId(in.b) == kInt) {
    overwrite({Kind::Join, reg(in.a), inRegister(Known::constant(0)), operand(values[0]), 0, 1});
  } else {
    overwrite({Kind::ToText, reg(in.a), sideBySide(values), 0, in.b});
  }
  changed(kArena);
}

/// Whether the register has a count of its own, and stands for no other.
bool Translator::mayTake(u32 plain) {
  const u32 own = reg(plain);
  return scope().facts->written[plain] && known(own).isIn(own) &&
         std::ranges::none_of(loose_, [&](const Note& note) { return note.value.isIn(own); });
}

/// The Join lies `distance` ahead. Where its result is only stored, the text grows where it lies.
void Translator::join(const Instruction& in, u32 right, bool isInt, u32 distance) {
  const u32 target = reg(in.a), left = reg(in.b);
  const Instruction* next = ahead(distance + 1, Op::Store);
  const bool stored = next != nullptr && next->b == in.a && !isNeededAfter(in.a, distance + 1);
  const std::optional<Path> path = stored ? pathOf(function().places[next->a]) : std::nullopt;
  if (!path || path->root == Place::Root::Register) {
    beforeWrite(target);
    const bool takes = left != target && left != right && !isNeededAfter(in.b, distance) && mayTake(in.b);
    overwrite({Kind::Join, target, operand(left), operand(right), 0, joinFlags(isInt, takes)});
    if (takes) afterWrite(left);
    scope().pc += distance;
    return changed(kArena);
  }
  const auto outlasts = [&](u32 own) { return own != target && isNeededAfter(own - scope().base, distance + 1); };
  const bool spent = !outlasts(left) && left != right;
  flushIf([&](const Note& note) { return note.value.isIn(left) || (isBorrowed(note) && outlasts(note.reg)); });
  const Spot spot = addressOf(locate(*path, true));
  const u32 first = operand(left), second = operand(right);
  const bool takes = spent && mayTake(in.b);
  emit({Kind::JoinAt, spot.base, first, second, spot.offset, joinFlags(isInt, takes)});
  if (takes) afterWrite(left);
  scope().pc += distance + 1;
  changed(kArena);
}

}  // namespace fabula::tune
