#include "vm/analysis/net.hpp"

#include <algorithm>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/support/graph.hpp"

namespace fabula {
namespace {

void tidyPlaces(std::vector<u32>& places) {
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  if (!places.empty() && places.back() == kNone) places.pop_back();
}

}  // namespace

u32 Net::placeAt(u32 pc) const {
  const auto after = std::upper_bound(statements.begin(), statements.end(), std::pair{pc, kNone});
  return after == statements.begin() ? armed : std::prev(after)->second;
}

u32 Net::addPlace(Node node, u32 tokens) {
  places.push_back({std::move(node), tokens});
  return static_cast<u32>(places.size() - 1);
}

void Net::addTransition(Node node, Transition::Kind kind, std::vector<u32> inputs, std::vector<u32> outputs,
                        std::vector<u32> reads) {
  constexpr std::size_t kSpare = 500'000, kForEachPlace = 4;
  if (transitions.size() > kSpare + kForEachPlace * places.size()) {
    throw NetTooLarge("the net '" + name + "' would have more than half a million transitions");
  }
  tidyPlaces(inputs);
  tidyPlaces(outputs);
  tidyPlaces(reads);
  std::erase_if(reads, [&](u32 place) { return std::binary_search(inputs.begin(), inputs.end(), place); });
  transitions.push_back({std::move(node), kind, std::move(inputs), std::move(outputs), std::move(reads)});
}

Nets::Nets(const Module& module) : module_(module), calledOnOthers_(module.functions.size()) {
  Edges runners(module.functions.size());
  std::vector<bool> walks(runners.size()), lingers(runners.size());
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    for (const Instruction& instruction : function.code) {
      if (startsWalk(instruction)) walks[id.index] = true;
      if (instruction.op == Op::Fork && function.forks[instruction.a].kind == Fork::Kind::Any) {
        lingers[id.index] = true;
      } else if (runsScript(instruction.op)) {
        runners[instruction.a].push_back(id.index);
      } else if ((instruction.op == Op::CallMethod || instruction.op == Op::Call) &&
                 module.functions[FunctionId(instruction.a)].owner) {
        if (!function.owner || function.list(instruction.b)[0] != 0) calledOnOthers_[instruction.a] = true;
      }
    }
  }
  spread(runners, walks);
  spread(runners, lingers);
  for (u32 id = 0; id < runners.size(); ++id) traits_.add({walks[id], lingers[id], !runners[id].empty()});
}

std::vector<Nets::Draft> Nets::all(bool libraries) const {
  std::vector<Draft> nets;
  for (const ScriptId id : module_.scripts.ids())
    nets.push_back({module_.scripts[id].name, [this, id] { return ofScript(id); }});
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    const bool routine = function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action;
    if (routine && function.language == Language::Carl && !function.native)
      nets.push_back({function.name, [this, id] { return ofRoutine(id); }});
  }
  for (const ClassId id : module_.classes.ids()) {
    const u32 file = module_.classes[id].location.file;
    if (libraries || file >= module_.files.size() || !module_.files[file].library)
      nets.push_back({module_.classes[id].name, [this, id] { return ofClass(id); }});
  }
  if (!module_.reaTypes.empty()) nets.push_back({"economy", [this] { return ofEconomy(); }});
  return nets;
}

bool startsWalk(const Instruction& instruction) {
  return instruction.op == Op::Builtin && infoOf(static_cast<Builtin>(instruction.a)).wait == Wait::Walk;
}

}  // namespace fabula
