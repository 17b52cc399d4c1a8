// What a module asks of its host, and offers it.

#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

Value withSignature(const std::string& name, const std::string& signature) {
  return recordOf({{"name", Value::ofString(name)}, {"signature", Value::ofString(signature)}});
}

Value nativesOf(const Module& module) {
  Value natives = Value::ofList({});
  const auto add = [&](const char* kind, const std::string& name, const std::string& signature) {
    addMember(natives.items.emplace_back(withSignature(name, signature)), "kind", Value::ofString(kind));
  };
  const auto addFields = [&](const std::vector<Variable>& variables, ClassId owner) {
    for (const Variable& variable : variables) {
      if (variable.native && (!owner || variable.owner == owner))
        add("field", fullName(module, variable), typeName(module, variable.type));
    }
  };
  for (const Function& function : module.functions) {
    if (function.native) add("function", qualifiedName(module, function), signatureOf(module, function));
  }
  addFields(module.globals, {});
  for (const ClassId id : module.classes.ids()) {
    addFields(module.classes[id].variables, id);
    if (module.classes[id].native) add("class", module.classes[id].name, "");
  }
  return natives;
}

Value typeRecord(const std::string& name, Value parent, bool spawned, const std::array<std::vector<Value>, 4>& lists) {
  return recordOf({{"name", Value::ofString(name)},
                   {"parent", std::move(parent)},
                   {"spawned", Value::ofBool(spawned)},
                   {"states", Value::ofList(lists[0])},
                   {"fields", Value::ofList(lists[1])},
                   {"methods", Value::ofList(lists[2])},
                   {"messages", Value::ofList(lists[3])}});
}

Value describeClass(const Module& module, const Class& type) {
  std::array<std::vector<Value>, 4> lists;
  auto& [states, fields, methods, messages] = lists;
  std::vector<Reaction> reactions = type.reactions;
  for (const ClassState& state : type.states) {
    states.push_back(Value::ofString(state.name));
    reactions.insert(reactions.end(), state.reactions.begin(), state.reactions.end());
  }
  for (const Variable& field : type.variables) {
    if (field.state == kNone) fields.push_back(withSignature(field.name, typeName(module, field.type)));
  }
  for (const FunctionId id : type.methods)
    methods.push_back(withSignature(module.functions[id].name, signatureOf(module, module.functions[id])));
  std::set<MessageId> listed;
  for (const Reaction& reaction : reactions) {
    if (reaction.handler && listed.insert(reaction.message).second)
      messages.push_back(withSignature(module.messages[reaction.message].name,
                                       signatureOf(module, module.functions[reaction.handler])));
  }
  return typeRecord(type.name, type.parent ? Value::ofString(module.classes[type.parent].name) : Value(),
                    type.kind == Class::Kind::Spawned, lists);
}

Value descriptionOf(const Module& module) {
  Value classes = Value::ofList({}), types = classes;
  for (const Class& type : module.classes) classes.items.push_back(describeClass(module, type));
  for (const ReaType& type : module.reaTypes) {
    std::vector<Value> fields;
    for (const ReaField& field : type.columns)
      fields.push_back(withSignature(field.name, typeName(module, field.type)));
    types.items.push_back(typeRecord(type.name, {}, true, {{{}, fields}}));
  }
  return recordOf({{"natives", nativesOf(module)}, {"classes", classes}, {"types", types}});
}

}  // namespace

FabulaStatus fabula_describe(const FabulaModule* module, FabulaValue* description) {
  if (module == nullptr || description == nullptr) return FABULA_MISUSE;
  try {
    const std::scoped_lock lock(module->describing);
    if (module->description.kind == FABULA_NONE)
      module->description = module->loan.lend(descriptionOf(module->catalogue->game->module()), nullptr);
    *description = module->description;
    return FABULA_OK;
  } catch (...) {
    return currentProblem().first;
  }
}
