#include <algorithm>

#include "vm/tune/translate/builder.hpp"

namespace fabula::tune {
namespace {

/// The first of the hoisted registers are the outer loop's, and the rest the inner one's.
constexpr u32 kOuterSlots = 16;

/// Worth working out before a loop even where the loop may not need it.
bool isCheapAndSafe(Kind kind) {
  return kind == Kind::Constant || kind == Kind::LoadGlobal || kind == Kind::LoadSelf || kind == Kind::LoadAt ||
         kind == Kind::Length || kind == Kind::Follow;
}

}  // namespace

void Builder::beginLoop(u32 last) {
  // Each level that hoists has all the code in it translated again.
  if (loops_.size() > 1) loops_[loops_.size() - 2].calm = false;
  // Only a module that our compiler didn't make has loops that overlap.
  while (!loops_.empty() && loops_.back().site == scope().site && loops_.back().last < last) {
    loops_.pop_back();
    disturb();
  }
  const u32 exit = exitHere();
  if (!loops_.empty()) {
    Loop& around = loops_.back();
    around.calm &= around.outer || around.pass == Loop::Pass::Survey;
    around.outer = true;
    around.certain = false;
    if (scopes_.size() == 1) around.doors.push_back({draft_.entries.back(), exit});
  }
  loops_.push_back({.site = scope().site,
                    .first = scope().pc,
                    .last = last,
                    .end = scope().end,
                    .number = ++loopNumber_,
                    .nodes = draft_.code.size(),
                    .repairs = draft_.repairs.size(),
                    .exits = draft_.exits.size(),
                    .sites = draft_.sites.size(),
                    .entries = draft_.entries.size(),
                    .porches = porches_.size(),
                    .inlined = inlined_,
                    .exit = exit});
}

bool Builder::endsLoop() const {
  return !loops_.empty() && loops_.back().site == scope().site && loops_.back().last == scope().pc;
}

bool Builder::endLoop() {
  Loop& loop = loops_.back();
  const bool surveyed = loop.pass == Loop::Pass::Survey && loop.calm;
  // Hoisting leaves other notes, so this pass can come upon a change or a branch that the survey didn't.
  const bool misled = loop.pass == Loop::Pass::Hoist && (!loop.calm || (loop.changes & ~loop.surveyed) != 0);
  if (!surveyed && !misled) {
    finishLoop();
    return false;
  }
  loop.pass = surveyed ? Loop::Pass::Hoist : Loop::Pass::Plain;
  loop.surveyed = loop.changes;
  loop.certain = true;
  loop.hoisted.clear();
  loop.doors.clear();
  draft_.code.resize(loop.nodes);
  draft_.repairs.resize(loop.repairs);
  draft_.exits.resize(loop.exits);
  draft_.sites.resize(loop.sites);
  draft_.entries.resize(loop.entries);
  porches_.resize(loop.porches);
  inlined_ = loop.inlined;
  forgetAll();
  scope().pc = loop.first;
  return true;
}

void Builder::finishLoop() {
  const Loop loop = std::move(loops_.back());
  loops_.pop_back();
  if (!loop.calm) disturb();
  if (!loops_.empty()) loops_.back().changes |= loop.changes;
  if (loop.hoisted.empty()) return;
  draft_.code.insert(draft_.code.begin() + static_cast<std::ptrdiff_t>(loop.nodes), loop.hoisted.begin(),
                     loop.hoisted.end());
  for (const Loop::Door& door : loop.doors) {
    draft_.entries.push_back({door.entry.pc, newLabels(1)});
    porches_.push_back({.a = draft_.entries.back().label, .form = Node::Form::Label});
    for (Node node : loop.hoisted) {
      if (has(node.kind, kExits)) node.exit = door.exit;
      porches_.push_back(node);
    }
    porches_.push_back({Kind::Jump, door.entry.label});
  }
}

void Builder::addPorches() { draft_.code.insert(draft_.code.end(), porches_.begin(), porches_.end()); }

void Builder::mayJump(u32 target) {
  if (loops_.empty()) return;
  Loop& loop = loops_.back();
  if (loop.site != scope().site || target <= loop.last) loop.certain = false;
}

void Builder::mayArrive(u32 source) {
  if (!loops_.empty() && loops_.back().site == scope().site && source < loops_.back().first) disturb();
}

void Builder::disturb() {
  if (!loops_.empty()) loops_.back().calm = false;
}

void Builder::noteWritten(u32 reg) {
  if (writtenIn_.size() <= reg) writtenIn_.resize(reg + 1);
  writtenIn_[reg] = loopNumber_;
  for (std::size_t at = loops_.size() - std::min<std::size_t>(loops_.size(), 2); at < loops_.size(); ++at) {
    loops_[at].calm &= std::ranges::none_of(loops_[at].hoisted, [&](const Node& node) { return node.reads(reg); });
  }
}

bool Builder::isInvariant(const Loop& loop, u32 reg) const {
  if (reg >= hoistedStart()) return reg < (loop.outer ? hoistedStart() + kOuterSlots : scratchStart());
  if (reg >= loop.end) return false;
  return reg >= writtenIn_.size() || writtenIn_[reg] < loop.number;
}

u32 Builder::hoist(const Node& node, Memory read) {
  if (loops_.empty()) return kNone;
  const u32 reg = loops_.size() > 1 ? hoistFrom(loops_[loops_.size() - 2], node, read) : kNone;
  return reg != kNone ? reg : hoistFrom(loops_.back(), node, read);
}

/// If a hoisted operation can't be done, the plain interpreter runs a turn of the loop.
u32 Builder::hoistFrom(Loop& loop, Node node, Memory read) {
  if (loop.pass != Loop::Pass::Hoist || (memoryOf(node, read) & loop.surveyed) != 0) return kNone;
  if ((has(node.kind, kReadsB) && !isInvariant(loop, node.b)) ||
      (has(node.kind, kReadsC) && !isInvariant(loop, node.c))) {
    return kNone;
  }
  const auto found = std::ranges::find_if(loop.hoisted, [&](const Node& each) { return each.givesTheSame(node); });
  if (found != loop.hoisted.end()) return found->a;
  const u32 slot = (loop.outer ? 0 : kOuterSlots) + static_cast<u32>(loop.hoisted.size());
  if (slot >= (loop.outer ? kOuterSlots : kHoistedSlots) || !(loop.certain || isCheapAndSafe(node.kind))) return kNone;
  node.a = hoistedStart() + slot;
  if (has(node.kind, kExits)) node.exit = loop.exit;
  loop.hoisted.push_back(node);
  return node.a;
}

}  // namespace fabula::tune
