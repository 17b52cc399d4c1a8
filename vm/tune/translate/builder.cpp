#include "vm/tune/translate/builder.hpp"

#include <algorithm>

namespace fabula::tune {
namespace {

/// These bound the work for each instruction, and the size of each exit.
constexpr std::size_t kMostNotes = 16, kMostValues = 24;

}  // namespace

bool Known::dependsOn(u32 reg) const {
  if (form != Form::Reference) return isIn(reg);
  const bool based = path->root == Place::Root::Field || path->root == Place::Root::Reference;
  return (based && path->base == reg) ||
         std::ranges::any_of(path->steps, [&](const Path::Step& step) { return step.index == reg; });
}

// ---- Registers

const Builder::Scope* Builder::scopeOf(u32 reg) const {
  for (const Scope& each : scopes_) {
    if (reg < each.end) return &each;
  }
  return nullptr;
}

Holding Builder::holdingOf(TypeId scalar) const {
  switch (module_.types[scalar].kind) {
    case TypeKind::String: return Holding::Text;
    case TypeKind::Dictionary:
    case TypeKind::Array: return Holding::Array;
    case TypeKind::Reference: return Holding::Reference;
    default: return Holding::Bits;
  }
}

Holding Builder::holdingOf(u32 reg) const {
  const Scope* owner = scopeOf(reg);
  return owner != nullptr ? holdingOf(owner->function->registers[reg - owner->base]) : Holding::Bits;
}

bool Builder::isPinned(u32 reg) const {
  const Scope* owner = scopeOf(reg);
  return owner != nullptr && owner->facts->pinned[reg - owner->base];
}

bool Builder::isNeeded(u32 reg) const {
  const Scope& top = scope();
  if (reg < top.base) return true;
  if (reg >= top.end) return false;
  if (top.returning) return std::ranges::count(*top.returning, reg) != 0;
  return top.facts->isNeededAfter(reg - top.base, top.pc);
}

void Builder::touch(u32 reg) {
  for (Scope& each : scopes_) {
    if (reg >= each.base && reg < each.end) each.touched[reg - each.base] = true;
  }
}

void Builder::use(u32 reg) {
  touch(reg);
  if (reg >= scratchStart()) scratchUse_[reg - scratchStart()] = ++clock_;
}

u32 Builder::takeScratch() {
  const u32 reg = scratchStart() + static_cast<u32>(std::ranges::min_element(scratchUse_) - scratchUse_.begin());
  flushIf([&](const Note& note) { return note.value.isIn(reg); });
  afterWrite(reg);
  return reg;
}

// ---- Nodes

void Builder::emit(Node node) {
  if (has(node.kind, kExits)) node.exit = exitHere();
  draft_.code.push_back(node);
}

u32 Builder::exitHere() {
  const auto first = static_cast<u32>(draft_.repairs.size());
  for (const std::vector<Note>* notes : {&fixed_, &loose_}) {
    for (const Note& note : *notes) {
      if (note.unwritten) spell(note, draft_.repairs);
    }
  }
  const bool any = draft_.repairs.size() > first;
  if (any) draft_.repairs.push_back({Kind::Exit});
  draft_.exits.push_back({scope().site, scope().pc, any ? first : kNone});
  return static_cast<u32>(draft_.exits.size() - 1);
}

u32 Builder::newLabels(std::size_t count) {
  return std::exchange(draft_.labelCount, draft_.labelCount + static_cast<u32>(count));
}

void Builder::bind(u32 label) { draft_.code.push_back({.a = label, .form = Node::Form::Label}); }

void Builder::addEntry(u32 pc) {
  draft_.entries.push_back({pc, newLabels(1)});
  bind(draft_.entries.back().label);
}

// ---- Notes

void Builder::spell(const Note& note, std::vector<Node>& nodes) {
  const Known& value = note.value;
  const bool counted = note.holding != Holding::Bits;
  if (value.form == Known::Form::Register) {
    nodes.push_back({counted ? Kind::Assign : Kind::Move, note.reg, static_cast<u32>(value.bits)});
  } else if (value.isConstant()) {
    nodes.push_back({.kind = counted ? Kind::AssignConstant : Kind::Constant, .a = note.reg, .k = value.bits});
  } else {
    const Path& path = *value.path;
    nodes.push_back({Kind::Refer, note.reg, path.base, path.depth, path.offset, static_cast<u16>(path.root)});
    for (const Path::Step& step : path.steps) nodes.push_back({Kind::ReferInto, note.reg, 0, step.index, step.slot});
  }
}

void Builder::flush(Note& note) {
  spelled_.clear();
  spell(note, spelled_);
  for (const Node& node : spelled_) emit(node);
  note.unwritten = false;
  touch(note.reg);
  if (note.holding == Holding::Array) changed(kShape);
  if (note.value.form == Known::Form::Reference) changed(kArena);
}

/// A counted register that holds its own count is best read itself.
void Builder::dropSpentNotes() {
  std::erase_if(loose_, [](const Note& note) { return !note.unwritten && note.holding != Holding::Bits; });
}

void Builder::flushNeeded() {
  flushIf([&](const Note& note) { return isNeeded(note.reg); });
}

bool Builder::isBorrowed(const Note& note) const {
  return note.holding == Holding::Text && note.value.form == Known::Form::Register && note.value.bits >= scratchStart();
}

void Builder::flushBorrowed() {
  flushIf([&](const Note& note) { return isBorrowed(note) && isNeeded(note.reg); });
}

void Builder::flushAbove() {
  const auto isAbove = [&](const Note& note) {
    return note.value.form == Known::Form::Register && note.value.bits >= scope().end &&
           note.value.bits < hoistedStart();
  };
  flushIf(isAbove);
  std::erase_if(loose_, isAbove);
  std::erase_if(values_, [&](const Held& held) {
    const auto above = [&](u32 reg) { return reg >= scope().end && reg < hoistedStart(); };
    return above(held.node.a) || (has(held.node.kind, kReadsB) && above(held.node.b)) ||
           (has(held.node.kind, kReadsC) && above(held.node.c));
  });
}

void Builder::forgetUnneeded() {
  std::erase_if(loose_, [&](const Note& note) { return !isNeeded(note.reg); });
}

void Builder::forgetAll() {
  loose_.clear();
  values_.clear();
}

void Builder::carryValuesTo(u32 label) {
  std::erase_if(carried_.try_emplace(label, values_).first->second, [&](const Held& carried) {
    return std::ranges::none_of(values_, [&](const Held& held) {
      return held.node.a == carried.node.a && held.node.givesTheSame(carried.node) && held.read == carried.read;
    });
  });
}

void Builder::takeValuesAt(u32 label) {
  forgetAll();
  if (auto found = carried_.extract(label)) values_ = std::move(found.mapped());
}

Known Builder::known(u32 reg) {
  Known value = Known::in(reg);
  for (const std::vector<Note>* notes : {&fixed_, &loose_}) {
    for (const Note& note : *notes) {
      if (note.reg == reg) value = note.value;
    }
  }
  if (value.form == Known::Form::Register) use(static_cast<u32>(value.bits));
  return value;
}

u32 Builder::inRegister(const Known& value) {
  return value.isConstant() ? derive({.kind = Kind::Constant, .k = value.bits}) : static_cast<u32>(value.bits);
}

void Builder::settle(u32 reg) {
  touch(reg);
  flushIf([&](const Note& note) { return note.reg == reg; });
  // Other ways through the site don't come by here, so a parameter's note stays.
  for (Note note : fixed_) {
    if (note.reg == reg) flush(note);
  }
}

void Builder::beforeWrite(u32 reg) {
  if (holdingOf(reg) == Holding::Array || isPinned(reg)) flushBorrowed();
  flushIf([&](const Note& note) { return note.value.dependsOn(reg) && isNeeded(note.reg); });
}

void Builder::forgetValuesOf(u32 reg) {
  std::erase_if(loose_, [&](const Note& note) { return note.reg == reg || note.value.dependsOn(reg); });
  std::erase_if(values_, [&](const Held& held) { return held.node.a == reg || held.node.reads(reg); });
  noteWritten(reg);
}

void Builder::afterWrite(u32 reg) {
  use(reg);
  forgetValuesOf(reg);
  changed((isPinned(reg) ? kPinned : 0) | (holdingOf(reg) == Holding::Array ? kShape : 0));
}

void Builder::overwrite(Node node) {
  beforeWrite(node.a);
  emit(node);
  afterWrite(node.a);
}

void Builder::assign(u32 reg, Known value) {
  if (value.isIn(reg)) return forgetUnneeded();
  beforeWrite(reg);
  Note note{reg, std::move(value), holdingOf(reg)};
  const bool fromPinned = note.value.form == Known::Form::Register && isPinned(static_cast<u32>(note.value.bits));
  if (isPinned(reg) || fromPinned || note.value.dependsOn(reg)) {
    flush(note);
    return afterWrite(reg);
  }
  forgetValuesOf(reg);
  loose_.push_back(std::move(note));
  if (loose_.size() <= kMostNotes) return;
  if (loose_.front().unwritten) flush(loose_.front());
  loose_.erase(loose_.begin());
}

// ---- Values

void Builder::changed(Memory memory) {
  std::erase_if(values_, [&](const Held& held) { return (held.read & memory) != 0; });
  if (!loops_.empty()) loops_.back().changes |= memory;
}

Memory Builder::memoryOf(const Node& node, Memory read) const {
  const bool pinned = (has(node.kind, kReadsB) && isPinned(node.b)) || (has(node.kind, kReadsC) && isPinned(node.c));
  return read | (pinned ? kPinned : 0);
}

void Builder::remember(const Node& node, Memory read) {
  if (isPinned(node.a) || node.reads(node.a)) return;
  if (values_.size() == kMostValues) values_.erase(values_.begin());
  values_.push_back({node, memoryOf(node, read)});
}

u32 Builder::find(const Node& node, Memory read) {
  if (const u32 reg = hoist(node, read); reg != kNone) return reg;
  for (const Held& held : values_) {
    if (!held.node.givesTheSame(node)) continue;
    use(held.node.a);
    return held.node.a;
  }
  return kNone;
}

void Builder::produce(u32 reg, Node node, Memory read) {
  if (const u32 holder = find(node, read); holder != kNone) return assign(reg, Known::in(holder));
  node.a = reg;
  overwrite(node);
  remember(node, read);
}

u32 Builder::derive(Node node, Memory read) {
  if (const u32 holder = find(node, read); holder != kNone) return holder;
  node.a = takeScratch();
  emit(node);
  remember(node, read);
  return node.a;
}

Node* Builder::soleWriter(u32 reg, bool spent) {
  if (draft_.code.empty() || reg < scope().base || reg >= scope().end || (!spent && isNeeded(reg))) return nullptr;
  Node& last = draft_.code.back();
  const bool told =
      std::ranges::any_of(loose_, [&](const Note& note) { return note.reg == reg || note.value.dependsOn(reg); });
  if (told || last.form != Node::Form::Operation || !has(last.kind, kGives) || last.a != reg) return nullptr;
  return &last;
}

bool Builder::retarget(u32 from, u32 to, bool spent) {
  Node* last = soleWriter(from, spent);
  const auto inTheWay = [&](const Note& note) { return note.unwritten && note.value.dependsOn(to); };
  if (last == nullptr || isPinned(from) || isPinned(to) || std::ranges::any_of(loose_, inTheWay)) return false;
  last->a = to;
  afterWrite(to);
  forgetValuesOf(from);
  loose_.push_back({from, Known::in(to), Holding::Bits});
  return true;
}

}  // namespace fabula::tune
