// The nets of Scriptarin classes: a place for each state, and a transition for each way from one to another.

#include <algorithm>
#include <map>
#include <set>

#include "vm/analysis/net.hpp"
#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

using Kind = Net::Transition::Kind;

/// A `goto` or a `goback`.
struct Switch {
  u32 target = kNone;
  bool back = false;
  Location location;
  std::string reason;  ///< The test or wait that it follows.
};

/// What one function does by itself that bears on its entity's state.
struct Switches {
  std::vector<Switch> own;
  std::vector<std::pair<FunctionId, std::string>> calls;  ///< On `self`, each with its reason.
};

/// Tells, as a function is read from its start, the nearest `if`, `case` label or wait that leads to an instruction.
class Reasons {
 public:
  Reasons(const Module& module, const Function& function) : module_(module), function_(function) {}

  void pass(u32 pc) {
    while (levels_.back().end <= pc) levels_.pop_back();
    const Instruction& instruction = function_.code[pc];
    if (instruction.op == Op::Statement) {
      statement_ = &function_.statements[instruction.a];
      marker_ = pc;
      arms_.clear();
    }
    if (statement_ == nullptr) return;
    if (instruction.op == Op::Builtin && infoOf(static_cast<Builtin>(instruction.a)).is(kWaits)) {
      levels_.back().reason = label();
    }
    if (statement_->kind != Statement::Kind::Condition) return;
    if (instruction.op == Op::JumpIf) arms_.insert(instruction.a);
    if (!startsStatement(pc + 1)) return;
    if (instruction.op == Op::JumpIf || instruction.op == Op::JumpUnless) {
      levels_.push_back({instruction.a, label()});
    } else if (instruction.op == Op::Jump) {
      u32 end = instruction.a;
      for (auto arm = arms_.rbegin(); arm != arms_.rend(); end = *arm++) levels_.push_back({end, labelsBefore(*arm)});
    }
  }

  const std::string& nearest() const { return levels_.back().reason; }

 private:
  std::string label() const { return statementLabel(module_, function_, marker_); }
  bool startsStatement(u32 pc) const { return pc < function_.code.size() && function_.code[pc].op == Op::Statement; }

  /// A module has no record of an arm's labels, but they stand before its first statement. Empty if that isn't plain.
  std::string labelsBefore(u32 pc) const {
    if (!startsStatement(pc)) return "";
    constexpr u32 kReach = 200;
    Statement head = function_.statements[function_.code[pc].a];
    head.end = std::exchange(head.begin, head.begin - std::min(head.begin, kReach));
    const std::string_view text = sourceText(module_, head);
    if (text.empty()) return label() + ", for line " + std::to_string(head.location.line);
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos) return "";
    std::string between = asciiLower(text.substr(colon + 1));
    std::erase_if(between, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; });
    const std::size_t previous = text.find_last_of(";\n", colon);
    if ((!between.empty() && between != "begin") || previous == std::string_view::npos) return "";
    std::string_view labels = text.substr(previous + 1, colon - previous - 1);
    if (const std::size_t of = asciiLower(labels).rfind(" of "); of != std::string::npos) labels.remove_prefix(of + 4);
    labels.remove_prefix(std::min(labels.size(), labels.find_first_not_of(" \t")));
    return label() + " of " + std::string(labels);
  }

  struct Level {
    u32 end;
    std::string reason;
  };
  const Module& module_;
  const Function& function_;
  const Statement* statement_ = nullptr;
  u32 marker_ = 0;
  std::set<u32> arms_;
  std::vector<Level> levels_{{kNone, ""}};
};

class ClassNet {
 public:
  ClassNet(const Module& module, ClassId id, const std::vector<bool>& calledOnOthers)
      : module_(module), class_(module.classes[id]), calledOnOthers_(calledOnOthers) {}

  Net build() {
    net_.name = class_.name;
    net_.language = Language::Scriptarin;
    net_.location = class_.location;
    for (const ClassState& state : class_.states) net_.addPlace({state.name, state.location, state.name});
    const u32 first = placeOf(class_.firstState);
    if (class_.kind == Class::Kind::Single) net_.places[first].tokens = 1;
    if (class_.kind == Class::Kind::Spawned) {
      net_.addTransition({"spawn " + class_.name, class_.location, "spawn"}, Kind::Trigger, {}, {first});
    }
    for (u32 state = 0; state < class_.states.size(); ++state) addCauses(state);
    if (net_.stateless != kNone) addCauses(kNone);
    addWaysBack();
    return std::move(net_);
  }

 private:
  u32 placeOf(u32 state) {
    if (state == kNone && net_.stateless == kNone) net_.stateless = net_.addPlace({"none", class_.location, "none"});
    return net_.placeOfState(state);
  }

  void addCauses(u32 state) {
    std::set<MessageId> taken;
    const auto addHandlers = [&](const std::vector<Reaction>& reactions) {
      for (const Reaction& reaction : reactions) {
        if (!reaction.handler || !taken.insert(reaction.message).second) continue;
        addCause(state, "On" + module_.messages[reaction.message].name, Kind::Trigger, reaction.handler);
      }
    };
    if (state != kNone) {
      addCause(state, "init", Kind::Wait, class_.states[state].init);
      addCause(state, "loop", Kind::Guard, class_.states[state].loop);
      addHandlers(class_.states[state].reactions);
    }
    addHandlers(class_.reactions);
    for (u32 index = 0; index < class_.methods.size(); ++index) {
      if (isCalledOnOthers(index))
        addCause(state, module_.functions[class_.methods[index]].name, Kind::Effect, class_.methods[index]);
    }
  }

  bool isCalledOnOthers(u32 method) const {
    for (const Class* owner = &class_; method < owner->methods.size(); owner = &module_.classes[owner->parent]) {
      if (calledOnOthers_[owner->methods[method].index]) return true;
      if (!owner->parent) break;
    }
    return false;
  }

  void addCause(u32 state, const std::string& cause, Kind kind, FunctionId function) {
    if (!function) return;
    for (const Switch& found : reachedFrom(function)) {
      const std::string label = found.reason.empty() ? cause : cause + ": " + found.reason;
      const Net::Node node{found.back ? label + " (goback)" : label, found.location};
      if (found.back) {
        waysBack_[placeOf(state)].emplace_back(node, kind);
      } else {
        addSwitch(node, kind, placeOf(state), placeOf(found.target));
      }
    }
  }

  void addSwitch(Net::Node node, Kind kind, u32 from, u32 to) {
    node.caption = node.label;
    net_.addTransition(std::move(node), kind, {from}, {to});
    if (ways_.emplace(from, to).second) newWays_.emplace_back(from, to);
  }

  /// A `goback` leads to each state that has a way here, and is itself such a way.
  void addWaysBack() {
    while (!newWays_.empty()) {
      const auto [from, to] = newWays_.back();
      newWays_.pop_back();
      for (const auto& [node, kind] : waysBack_[to]) addSwitch(node, kind, to, from);
    }
  }

  /// The switches in a function and in the methods that it calls on `self`.
  const std::vector<Switch>& reachedFrom(FunctionId root) {
    const auto [entry, isNew] = reached_.try_emplace(root);
    if (!isNew) return entry->second;
    std::set<FunctionId> seen{root};
    std::vector<std::pair<FunctionId, std::string>> pending{{root, ""}};
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const auto [function, outer] = pending[next];
      const Switches& switches = switchesIn(function);
      for (Switch found : switches.own) {
        if (found.reason.empty()) found.reason = outer;
        entry->second.push_back(std::move(found));
      }
      for (const auto& [callee, reason] : switches.calls) {
        if (seen.insert(callee).second) pending.emplace_back(callee, reason.empty() ? outer : reason);
      }
    }
    return entry->second;
  }

  const Switches& switchesIn(FunctionId id) {
    const auto [entry, isNew] = switches_.try_emplace(id);
    if (!isNew) return entry->second;
    const Function& function = module_.functions[id];
    Reasons reasons(module_, function);
    for (u32 pc = 0; pc < function.code.size(); ++pc) {
      reasons.pass(pc);
      const Instruction& instruction = function.code[pc];
      if (hasTrait(instruction.op, kSwitchesState)) {
        entry->second.own.push_back(
            {instruction.a, instruction.op == Op::GoBack, function.locations[pc], reasons.nearest()});
      } else if (instruction.op == Op::Call || instruction.op == Op::CallMethod) {
        const FunctionId named(instruction.a);
        const Function& callee = module_.functions[named];
        if (!callee.owner || function.list(instruction.b)[0] != 0) continue;
        entry->second.calls.emplace_back(instruction.op == Op::Call ? named : class_.methods[callee.method],
                                         reasons.nearest());
      }
    }
    return entry->second;
  }

  const Module& module_;
  const Class& class_;
  const std::vector<bool>& calledOnOthers_;
  std::map<FunctionId, Switches> switches_;
  std::map<FunctionId, std::vector<Switch>> reached_;
  std::map<u32, std::vector<std::pair<Net::Node, Kind>>> waysBack_;
  std::set<std::pair<u32, u32>> ways_;
  std::vector<std::pair<u32, u32>> newWays_;
  Net net_;
};

}  // namespace

Net Nets::ofClass(ClassId id) const { return ClassNet(module_, id, calledOnOthers_).build(); }

}  // namespace fabula
