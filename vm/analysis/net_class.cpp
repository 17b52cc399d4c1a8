// The nets of Scriptarin classes: a place for each state, and a transition for each way from one to another.

#include <algorithm>
#include <map>
#include <set>

#include "vm/analysis/net.hpp"
#include "vm/bytecode/builtins.hpp"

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

/// Tells, as a function is read from its start, the nearest `if` or wait that leads to the current instruction.
class Reasons {
 public:
  Reasons(const Module& module, const Function& function) : module_(module), function_(function) {}

  void pass(u32 pc) {
    while (levels_.back().end <= pc) levels_.pop_back();
    const Instruction& instruction = function_.code[pc];
    if (instruction.op == Op::Statement) statement_ = &function_.statements[instruction.a];
    if (statement_ == nullptr) return;
    const bool tests = instruction.op == Op::JumpIf || instruction.op == Op::JumpUnless;
    if (tests && statement_->kind == Statement::Kind::Condition && pc + 1 < function_.code.size() &&
        function_.code[pc + 1].op == Op::Statement) {
      levels_.push_back({instruction.a, statement_});
    } else if (instruction.op == Op::Builtin && infoOf(static_cast<Builtin>(instruction.a)).is(kWaits)) {
      levels_.back().statement = statement_;
    }
  }

  std::string nearest() const {
    return levels_.back().statement == nullptr ? "" : statementLabel(module_, *levels_.back().statement);
  }

 private:
  struct Level {
    u32 end;
    const Statement* statement;
  };
  const Module& module_;
  const Function& function_;
  const Statement* statement_ = nullptr;
  std::vector<Level> levels_{{kNone, nullptr}};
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
        addCause(state, "On" + module_.messages[reaction.message].name, reaction.handler);
      }
    };
    if (state != kNone) {
      addCause(state, "init", class_.states[state].init);
      addCause(state, "loop", class_.states[state].loop);
      addHandlers(class_.states[state].reactions);
    }
    addHandlers(class_.reactions);
    for (u32 index = 0; index < class_.methods.size(); ++index) {
      if (isCalledOnOthers(index))
        addCause(state, module_.functions[class_.methods[index]].name, class_.methods[index]);
    }
  }

  bool isCalledOnOthers(u32 method) const {
    for (const Class* owner = &class_; method < owner->methods.size(); owner = &module_.classes[owner->parent]) {
      if (calledOnOthers_[owner->methods[method].index]) return true;
      if (!owner->parent) break;
    }
    return false;
  }

  void addCause(u32 state, const std::string& cause, FunctionId function) {
    if (!function) return;
    for (const Switch& found : reachedFrom(function)) {
      const std::string label = found.reason.empty() ? cause : cause + ": " + found.reason;
      const Net::Node node{found.back ? label + " (goback)" : label, found.location};
      if (found.back) {
        waysBack_[placeOf(state)].push_back(node);
      } else {
        addSwitch(node, placeOf(state), placeOf(found.target));
      }
    }
  }

  void addSwitch(Net::Node node, u32 from, u32 to) {
    node.caption = node.label;
    net_.addTransition(std::move(node), Kind::Effect, {from}, {to});
    if (ways_.emplace(from, to).second) newWays_.emplace_back(from, to);
  }

  /// A `goback` leads to each state that has a way here, and is itself such a way.
  void addWaysBack() {
    while (!newWays_.empty()) {
      const auto [from, to] = newWays_.back();
      newWays_.pop_back();
      for (const Net::Node& node : waysBack_[to]) addSwitch(node, to, from);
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
      if (instruction.op == Op::Goto || instruction.op == Op::GoBack) {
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
  std::map<u32, std::vector<Net::Node>> waysBack_;
  std::set<std::pair<u32, u32>> ways_;
  std::vector<std::pair<u32, u32>> newWays_;
  Net net_;
};

}  // namespace

Net Nets::ofClass(ClassId id) const { return ClassNet(module_, id, calledOnOthers_).build(); }

}  // namespace fabula
