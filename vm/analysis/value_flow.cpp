#include "vm/analysis/value_flow.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"

namespace fabula {
namespace {

using FlowKind = ValueFlow::Node::Kind;

u32 parameterSlots(const Module& module, const Function& function) {
  return static_cast<u32>(slotTypes(module, function.parameters).size());
}

/// For each instruction, the furthest that control can skip ahead to from there.
std::vector<u32> furthestTargets(const Function& function) {
  const auto size = static_cast<u32>(function.code.size());
  std::vector<u32> furthest(size), forkEnds{size};
  for (u32 pc = 0; pc < size; ++pc) {
    while (forkEnds.back() <= pc) forkEnds.pop_back();
    const Instruction& in = function.code[pc];
    furthest[pc] = fallsThrough(in.op) ? pc + 1 : size;
    // An option's code is the player's to choose, so its guard decides only on the Offer.
    if (infoOf(in.op).a == Role::Label && in.op != Op::Offer) furthest[pc] = std::max(pc + 1, in.a);
    if (in.op == Op::EndBranch) furthest[pc] = forkEnds.back();
    if (in.op == Op::Fork) furthest[pc] = forkEnds.emplace_back(function.forks[in.a].next);
  }
  return furthest;
}

}  // namespace

ValueFlow::ValueFlow(const Module& module, bool otherPlayers)
    : module_(module), switchesPlayer_(otherPlayers || fabula::switchesPlayer(module)) {
  for (const FunctionId id : module.functions.ids()) nodes_.add({.kind = FlowKind::Result, .function = id});
  zero_ = nodes_.add({});
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    first_.emplace_back(nodes_.size());
    for (u32 pc = 0; pc < function.code.size(); ++pc)
      nodes_.add({.kind = FlowKind::Instruction, .function = id, .index = pc});
    firstParameter_.emplace_back(nodes_.size());
    for (u32 reg = 0, count = parameterSlots(module, function); reg < count; ++reg) {
      nodes_.add({.kind = FlowKind::Parameter, .function = id, .index = reg});
    }
  }
  blocks_.resize(module.functions.size());
  for (const FunctionId id : module.functions.ids()) {
    if (module.functions[id].code.empty()) continue;
    linkRegisters(id);
    linkCalls(id);
    findBranches(id);
  }
}

void ValueFlow::linkRegisters(FunctionId id) {
  const Function& function = module_.functions[id];
  const FlowGraph graph(function);
  std::unordered_map<u64, NodeId> written;
  std::vector<std::pair<u32, u32>> unfilled;
  const auto latest = [&](u32 block, u32 reg) {
    if (const auto found = written.find(key(block, reg)); found != written.end()) return found->second;
    const auto [merge, fresh] = blocks_[id].merges.try_emplace(key(block, reg), NodeId(nodes_.size()));
    if (fresh) {
      nodes_.add({.kind = FlowKind::Merge, .function = id, .index = reg});
      unfilled.emplace_back(block, reg);
    }
    return merge->second;
  };

  RegisterUse use;
  std::vector<bool> referred(function.registers.size());
  for (const Instruction& in : function.code) {
    if (in.op != Op::Refer) continue;
    findRegisterUse(module_, function, in, use);
    for (const u32 reg : use.referred) referred[reg] = true;
  }
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    findRegisterUse(module_, function, function.code[pc], use);
    for (const u32 reg : use.reads) {
      const NodeId input = latest(graph.blockOf[pc], reg);
      nodes_[at(id, pc)].inputs.push_back(input);
    }
    for (const u32 reg : use.writes) {
      written[key(graph.blockOf[pc], reg)] = at(id, pc);
      nodes_[at(id, pc)].aliased |= referred[reg];
    }
  }

  const u32 parameters = parameterSlots(module_, function);
  while (!unfilled.empty()) {
    const auto [block, reg] = unfilled.back();
    unfilled.pop_back();
    std::vector<NodeId> inputs;
    if (block == 0) inputs.push_back(reg < parameters ? NodeId(firstParameter_[id].index + reg) : zero_);
    for (const u32 earlier : graph.blocks[block].predecessors) inputs.push_back(latest(earlier, reg));
    Node& merge = nodes_[blocks_[id].merges.at(key(block, reg))];
    merge.inputs = std::move(inputs);
    merge.aliased = referred[reg];
  }
  blocks_[id].blockOf = graph.blockOf;
}

void ValueFlow::linkCalls(FunctionId id) {
  const Function& function = module_.functions[id];
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    const Instruction& in = function.code[pc];
    if (in.op == Op::Return) nodes_[resultOf(id)].inputs.push_back(at(id, pc));
    if (!callsRoutine(in.op)) continue;
    const std::vector<NodeId>& arguments = nodes_[at(id, pc)].inputs;
    for (const FunctionId target : targets(in)) {
      for (u32 slot = 0; slot < arguments.size() - (in.op == Op::CallValue ? 1 : 0); ++slot) {
        nodes_[NodeId(firstParameter_[target].index + slot)].inputs.push_back(arguments[slot]);
      }
    }
  }
}

/// A branch decides on all that lies between it and the first instruction that no jump from there passes over.
void ValueFlow::findBranches(FunctionId id) {
  const Function& function = module_.functions[id];
  const std::vector<u32> furthest = furthestTargets(function);
  std::vector<u32> ends(function.code.size());
  for (auto pc = static_cast<u32>(function.code.size()); pc-- > 0;) {
    const Op op = function.code[pc].op;
    if (op != Op::JumpIf && op != Op::JumpUnless) continue;
    u32 end = furthest[pc];
    for (u32 inner = pc + 1; inner < end; inner = std::max(inner + 1, ends[inner])) {
      nodes_[at(id, inner)].branch = at(id, pc);
      end = std::max({end, furthest[inner], ends[inner]});
    }
    ends[pc] = end;
  }
}

const Instruction* ValueFlow::instruction(NodeId id) const {
  if (!id || nodes_[id].kind != FlowKind::Instruction) return nullptr;
  return &module_.functions[nodes_[id].function].code[nodes_[id].index];
}

ValueFlow::NodeId ValueFlow::valueIn(FunctionId id, u32 pc, u32 reg) const {
  const Blocks& blocks = blocks_[id];
  for (u32 earlier = pc; earlier-- > 0 && blocks.blockOf[earlier] == blocks.blockOf[pc];) {
    if (std::ranges::count(registerUse(module_, module_.functions[id], earlier).writes, reg) != 0)
      return at(id, earlier);
  }
  const auto merge = blocks.merges.find(key(blocks.blockOf[pc], reg));
  return merge != blocks.merges.end() ? merge->second : NodeId();
}

std::vector<FunctionId> ValueFlow::targets(const Instruction& call) const {
  if (call.op == Op::CallValue) {
    // A host or a save can supply any that fits.
    std::vector<FunctionId> fitting;
    for (const FunctionId id : module_.functions.ids()) {
      if (canHold(module_, TypeId(call.a), module_.functions[id])) fitting.push_back(id);
    }
    return fitting;
  }
  const FunctionId named(call.a);
  if (call.op != Op::CallMethod) return {named};
  const Function& method = module_.functions[named];
  std::vector<FunctionId> found;
  for (const ClassId type : module_.classes.ids()) {
    if (!expands(module_, type, method.owner)) continue;
    const FunctionId target = module_.classes[type].methods[method.method];
    if (std::ranges::count(found, target) == 0) found.push_back(target);
  }
  return found;
}

ValueFlow::NodeId ValueFlow::origin(NodeId value) const {
  constexpr int kMostCopies = 32;
  for (int copies = 0; copies < kMostCopies && !nodes_[value].aliased; ++copies) {
    const Node& node = nodes_[value];
    const Instruction* in = instruction(value);
    if (in != nullptr && in->op != Op::Move) return value;
    if ((in == nullptr && node.kind != FlowKind::Merge) || node.inputs.size() != 1) break;
    value = node.inputs[0];
  }
  return {};
}

std::optional<u64> ValueFlow::constant(NodeId value) const {
  const Instruction* in = instruction(origin(value));
  if (in != nullptr && !switchesPlayer_ && in->op == Op::Builtin &&
      static_cast<Builtin>(in->a) == Builtin::CurrentPlayer)
    return module_.player ? u64{module_.player.index} + 1 : 0;
  if (in == nullptr || (in->op != Op::Constant && in->op != Op::Clear)) return std::nullopt;
  return in->constantBits();
}

std::optional<std::string_view> ValueFlow::text(NodeId value) const {
  const Instruction* in = instruction(origin(value));
  if (in == nullptr || (in->op != Op::Text && in->op != Op::Clear)) return std::nullopt;
  return in->op == Op::Text ? std::string_view(module_.texts[in->b]) : std::string_view();
}

std::optional<ValueFlow::Range> ValueFlow::range(NodeId value, int depth) const {
  const NodeId source = origin(value);
  const Instruction* in = instruction(source);
  if (in == nullptr || depth > kDeepestRange) return std::nullopt;
  const bool draws = in->op == Op::Builtin && static_cast<Builtin>(in->a) == Builtin::Random;
  if (!draws && in->op != Op::Constant && in->op != Op::Clear && !hasTrait(in->op, kArithmetic)) {
    return std::nullopt;
  }
  std::vector<Range> parts;
  for (const NodeId input : nodes_[source].inputs) {
    const std::optional<Range> part = range(input, depth + 1);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  const auto spanning = [](std::initializer_list<double> numbers) -> std::optional<Range> {
    if (!std::ranges::all_of(numbers, [](double number) { return std::fabs(number) < 0x1p50; })) return std::nullopt;
    return Range{std::min(numbers), std::max(numbers)};
  };
  const Range a = parts.empty() ? Range() : parts.front(), b = parts.empty() ? Range() : parts.back();
  switch (in->op) {
    case Op::Clear:
    case Op::Constant: {
      const bool real = module_.functions[nodes_[source].function].registers[in->a] == kReal;
      const u64 bits = in->constantBits();
      return spanning({real ? std::bit_cast<double>(bits) : static_cast<double>(static_cast<i64>(bits))});
    }
    case Op::Builtin: return a.least >= 1 ? spanning({0, a.most - 1}) : std::nullopt;
    case Op::Widen: return a;
    case Op::NegateInt:
    case Op::NegateReal: return Range{-a.most, -a.least};
    case Op::AddInt:
    case Op::AddReal: return spanning({a.least + b.least, a.most + b.most});
    case Op::SubtractInt:
    case Op::SubtractReal: return spanning({a.least - b.most, a.most - b.least});
    case Op::MultiplyInt:
    case Op::MultiplyReal: return spanning({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
    case Op::DivideReal: return b.isExact() ? spanning({a.least / b.least, a.most / b.least}) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace fabula
