#include "vm/analysis/flow.hpp"

#include <algorithm>
#include <set>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"

namespace fabula {
namespace {

bool branches(const Instruction& in) { return !fallsThrough(in.op) || infoOf(in.op).a == Role::Label; }

void addPlaceUse(const Module& module, const Function& function, Op op, const Place& place, RegisterUse& use) {
  const auto steps = function.list(place.steps);
  for (std::size_t i = 0; i < steps.size(); i += 2) use.reads.push_back(steps[i]);
  if (place.root == Place::Root::Field || place.root == Place::Root::Reference) use.reads.push_back(place.base);
  if (place.root != Place::Root::Register) return;

  const u32 count = op == Op::Refer && steps.empty() ? slotCount(module.types, place.type) : 1;
  for (u32 reg = place.offset; reg < place.offset + count; ++reg) {
    if (op != Op::Store || !steps.empty()) use.reads.push_back(reg);
    if (hasTrait(op, kChangesPlace)) use.writes.push_back(reg);
    if (op == Op::Refer) use.referred.push_back(reg);
  }
}

void sortAndDropRepeats(std::vector<u32>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

std::vector<u32> successors(const Function& function, u32 at) {
  const Instruction& in = function.code[at];
  std::vector<u32> next;
  if (fallsThrough(in.op) && at + 1 < function.code.size()) next.push_back(at + 1);
  if (infoOf(in.op).a == Role::Label && (next.empty() || next.front() != in.a)) next.push_back(in.a);
  if (in.op == Op::Fork) {
    for (const Fork::Branch& branch : function.forks[in.a].branches) next.push_back(branch.start);
  }
  if (in.op == Op::Fork || in.op == Op::Break) next.push_back(function.forks[in.a].next);
  return next;
}

bool isWaitPoint(const Module& module, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Builtin: return infoOf(static_cast<Builtin>(instruction.a)).is(kWaits);
    case Op::Call:
    case Op::CallMethod: return module.functions[FunctionId(instruction.a)].latent;
    default: return hasTrait(instruction.op, kSuspends);
  }
}

void findRegisterUse(const Module& module, const Function& function, const Instruction& instruction, RegisterUse& use) {
  use.reads.clear();
  use.writes.clear();
  use.referred.clear();
  const auto add = [&](Role role, u32 operand) {
    if (role >= Role::Out && role <= Role::OutEntity) use.writes.push_back(operand);
    if (role >= Role::In && role <= Role::InEntity) use.reads.push_back(operand);
    if (role == Role::Place) addPlaceUse(module, function, instruction.op, function.places[operand], use);
    if (role != Role::InList && role != Role::OutList) return;
    for (const u32 reg : function.list(operand)) (role == Role::InList ? use.reads : use.writes).push_back(reg);
  };
  const OpInfo& info = infoOf(instruction.op);
  add(info.a, instruction.a);
  add(info.b, instruction.b);
  add(info.c, instruction.c);
  if (hasTrait(instruction.op, kSwitchesState)) use.reads.push_back(0);
}

RegisterUse registerUse(const Module& module, const Function& function, u32 at) {
  RegisterUse use;
  findRegisterUse(module, function, function.code[at], use);
  return use;
}

FlowGraph::FlowGraph(const Function& function, const Module* module) : blockOf(function.code.size()) {
  const auto size = static_cast<u32>(function.code.size());
  std::vector<bool> starts(size + 1);
  starts[0] = true;
  for (u32 at = 0; at < size; ++at) {
    if (!branches(function.code[at]) && (module == nullptr || !isWaitPoint(*module, function.code[at]))) continue;
    starts[at + 1] = true;
    for (const u32 next : successors(function, at)) starts[next] = true;
  }
  for (u32 at = 0; at < size; ++at) {
    if (starts[at]) blocks.push_back({.begin = at});
    blocks.back().end = at + 1;
    blockOf[at] = static_cast<u32>(blocks.size() - 1);
  }
  for (u32 block = 0; block < blocks.size(); ++block) {
    for (const u32 next : successors(function, blocks[block].end - 1)) {
      blocks[block].successors.push_back(blockOf[next]);
      blocks[blockOf[next]].predecessors.push_back(block);
    }
  }
}

Liveness::Liveness(const Module& module, const Function& function, LivenessOptions options)
    : module_(module),
      function_(function),
      graph_(function, options.askedAtWaits ? &module : nullptr),
      mentions_(function.registers.size()),
      liveOut_(graph_.blocks.size()),
      referents_(function.registers.size()),
      writtenMark_(graph_.blocks.size(), kNone),
      inMark_(graph_.blocks.size(), kNone) {
  findMentions(options.localsAreRead);
  for (u64 work = 0; analysed_ < function.registers.size() && work <= options.mostWork;) work += spread(analysed_++);
}

void Liveness::findMentions(bool localsAreRead) {
  std::vector<const Local*> locals;
  if (localsAreRead) {
    for (const Local& local : function_.locals) locals.push_back(&local);
    std::sort(locals.begin(), locals.end(), [](const Local* a, const Local* b) { return a->begin > b->begin; });
  }
  RegisterUse use;
  for (u32 at = 0; at < function_.code.size(); ++at) {
    const Instruction& in = function_.code[at];
    findRegisterUse(module_, function_, in, use);
    for (; !locals.empty() && locals.back()->begin == at; locals.pop_back()) {
      const Local& local = *locals.back();
      for (u32 slot = 0; slot < slotCount(module_.types, local.type); ++slot) use.reads.push_back(local.first + slot);
    }
    for (const u32 reg : use.reads) mentions_[reg].push_back({at, true});
    for (const u32 reg : use.writes) {
      mentions_[reg].push_back({at, false});
      if (module_.types[function_.registers[reg]].kind != TypeKind::Reference) continue;
      std::vector<u32>& referents = referents_[reg];
      referents.insert(referents.end(), use.referred.begin(), use.referred.end());
      if (in.op == Op::Move) referents.push_back(in.b);
      if (in.op == Op::Refer && function_.places[in.b].root == Place::Root::Reference) {
        referents.push_back(function_.places[in.b].base);
      }
    }
  }
}

/// Walks backwards from the blocks that read the register first, up to those that write it. Returns how many edges.
u64 Liveness::spread(u32 reg) {
  std::vector<u32> pending;
  for (const Mention& mention : mentions_[reg]) {
    const u32 block = graph_.blockOf[mention.at];
    if (writtenMark_[block] == reg || inMark_[block] == reg) continue;
    (mention.reads ? inMark_ : writtenMark_)[block] = reg;
    if (mention.reads) pending.push_back(block);
  }
  u64 edges = 0;
  while (!pending.empty()) {
    const u32 block = pending.back();
    pending.pop_back();
    edges += graph_.blocks[block].predecessors.size();
    for (const u32 earlier : graph_.blocks[block].predecessors) {
      if (liveOut_[earlier].empty() || liveOut_[earlier].back() != reg) liveOut_[earlier].push_back(reg);
      if (writtenMark_[earlier] == reg || inMark_[earlier] == reg) continue;
      inMark_[earlier] = reg;
      pending.push_back(earlier);
    }
  }
  return edges;
}

bool Liveness::isLiveFrom(u32 reg, u32 block, u32 position) const {
  const auto next = std::ranges::lower_bound(mentions_[reg], position, {}, &Mention::at);
  if (next != mentions_[reg].end() && next->at < graph_.blocks[block].end) return next->reads;
  return reg >= analysed_ || std::binary_search(liveOut_[block].begin(), liveOut_[block].end(), reg);
}

std::vector<u32> Liveness::liveAt(u32 block, u32 position) const {
  std::set<u32> live(liveOut_[block].begin(), liveOut_[block].end());
  RegisterUse use;
  for (u32 at = graph_.blocks[block].end; at-- > position;) {
    findRegisterUse(module_, function_, function_.code[at], use);
    for (const u32 reg : use.writes) live.erase(reg);
    live.insert(use.reads.begin(), use.reads.end());
  }
  return {live.begin(), live.end()};
}

std::vector<u32> Liveness::withReferents(std::vector<u32> live, std::vector<u32> references) const {
  std::set<u32> followed;
  while (!references.empty()) {
    const u32 reference = references.back();
    references.pop_back();
    if (referents_[reference].empty() || !followed.insert(reference).second) continue;
    for (const u32 reg : referents_[reference]) {
      (module_.types[function_.registers[reg]].kind == TypeKind::Reference ? references : live).push_back(reg);
    }
  }
  sortAndDropRepeats(live);
  return live;
}

std::vector<u32> Liveness::before(u32 at) const {
  const std::vector<u32> live = liveAt(graph_.blockOf[at], at);
  return withReferents(live, live);
}

std::vector<u32> Liveness::after(u32 at) const {
  const std::vector<u32> live = liveAt(graph_.blockOf[at], at + 1);
  return withReferents(live, live);
}

std::vector<u32> Liveness::across(u32 at) const {
  std::vector<u32> live = liveAt(graph_.blockOf[at], at + 1);
  RegisterUse use = registerUse(module_, function_, at);
  sortAndDropRepeats(use.writes);
  std::erase_if(live, [&](u32 reg) { return std::binary_search(use.writes.begin(), use.writes.end(), reg); });
  use.reads.insert(use.reads.end(), live.begin(), live.end());
  return withReferents(live, use.reads);
}

}  // namespace fabula
