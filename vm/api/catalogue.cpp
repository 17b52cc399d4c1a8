#include "vm/api/catalogue.hpp"

#include <fmt/core.h>

#include <set>

#include "vm/api/boundary.hpp"

namespace fabula::api {
namespace {

using Binding = Bindings::Binding;

bool isInLibrary(const Module& module, Location location) {
  return location.file < module.files.size() && module.files[location.file].library;
}

std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// Finds bindings, and collects a line for each that is missing or unfit.
class Matcher {
 public:
  Matcher(const Module& module, bool standIn) : module_(module), standIn_(standIn) {}

  const Binding* find(const std::vector<Binding>& among, const std::string& name, const std::string& signature,
                      Location location) {
    const Binding* unfit = nullptr;
    for (const Binding& binding : among) {
      if (binding.name != name) continue;
      if (withoutSpaces(binding.signature) == withoutSpaces(signature)) return &binding;
      unfit = &binding;
    }
    if (unfit != nullptr) {
      report(location, fmt::format("{} is declared as '{}', but bound as '{}'", name, signature, unfit->signature));
    } else if (!standIn_) {
      report(location, fmt::format("{} needs a binding{}", name, signature.empty() ? "" : " of '" + signature + "'"));
    }
    return nullptr;
  }

  void finish() const {
    if (!faults_.empty()) refuse(faults_);
  }

 private:
  void report(Location location, const std::string& fault) {
    if (!reported_.insert(fault).second) return;  // Subclasses repeat their parents' fields.
    if (!faults_.empty()) faults_ += '\n';
    faults_ += location.file == kNone ? fault : describe(module_, location) + ": " + fault;
  }

  const Module& module_;
  bool standIn_;
  std::set<std::string> reported_;
  std::string faults_;
};

template <class Row>
std::span<const Row> rowsIn(const Row* rows, std::size_t count) {
  return {count == 0 ? rows : required(rows, "an array of bindings"), count};
}

}  // namespace

Catalogue::Catalogue(Module verified) : game(std::make_shared<const Game>(std::move(verified))) {
  const Module& module = game->module();
  for (const bool library : {false, true}) {
    for (const FunctionId id : module.functions.ids()) {
      const Function& function = module.functions[id];
      const bool routine = function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action;
      if (routine && !function.owner && isInLibrary(module, function.location) == library) {
        routines[function.name].push_back(id);
      }
    }
    for (const GlobalId id : module.globals.ids()) {
      const Variable& global = module.globals[id];
      const bool named = global.kind == Variable::Kind::Plain || global.kind == Variable::Kind::Constant;
      if (named && isInLibrary(module, global.location) == library) globals.emplace(fullName(module, global), id);
    }
  }
  for (const MessageId id : module.messages.ids()) messages.emplace(module.messages[id].name, id);
  for (const VerbId id : module.verbs.ids()) verbs.emplace(module.verbs[id].name, id);
  for (const ClassId id : module.classes.ids()) {
    classes.emplace(module.classes[id].name, id);
    fields.emplace_back();
    for (const Variable& variable : module.classes[id].variables) fields[id].emplace(variable.name, &variable);
  }
  for (const ReaTypeId id : module.reaTypes.ids()) {
    reaTypes.emplace(module.reaTypes[id].name, id);
    columns.emplace_back();
    for (const ReaField& field : module.reaTypes[id].columns)
      columns[id].emplace(field.name, &field - module.reaTypes[id].columns.data());
  }
}

std::string signatureOf(const Module& module, const Function& function) {
  std::string list;
  for (std::size_t i = function.owner ? 1 : 0; i < function.parameters.size(); ++i) {
    list += (list.empty() ? "" : ", ") + typeName(module, function.parameters[i]);
  }
  return fmt::format("{}({}){}", function.latent ? "latent " : "", list,
                     function.result == kVoid ? "" : ": " + typeName(module, function.result));
}

std::string fullName(const Module& module, const Variable& variable) {
  return variable.owner ? module.classes[variable.owner].name + "." + variable.name : variable.name;
}

Bindings::Bindings(const FabulaConfig& config) : standIn(config.stand_in) {
  for (const FabulaFunction& row : rowsIn(config.functions, config.function_count)) {
    functions.push_back({required(row.name, "a function's name"), required(row.signature, "a function's signature"),
                         required(row.call, "a function's callback"), nullptr, row.user});
  }
  for (const FabulaField& row : rowsIn(config.fields, config.field_count)) {
    fields.push_back({required(row.name, "a field's name"), required(row.type, "a field's type"),
                      required(row.get, "a field's getter"), required(row.set, "a field's setter"), row.user});
  }
  for (const FabulaClass& row : rowsIn(config.classes, config.class_count)) {
    classes.push_back({required(row.name, "a class's name"), "", row.created, row.destroyed, row.user});
  }
}

Links::Links(const Module& module, const Bindings& bindings) {
  Matcher matcher(module, bindings.standIn);
  for (const Function& function : module.functions) {
    functions.push_back(function.native ? matcher.find(bindings.functions, qualifiedName(module, function),
                                                       signatureOf(module, function), function.location)
                                        : nullptr);
  }
  const auto link = [&](const std::vector<Variable>& all) {
    for (const Variable& variable : all) {
      if (!variable.native) continue;
      variables[&variable] =
          matcher.find(bindings.fields, fullName(module, variable), typeName(module, variable.type), variable.location);
    }
  };
  link(module.globals);
  for (const Class& type : module.classes) {
    link(type.variables);
    classes.push_back(type.native ? matcher.find(bindings.classes, type.name, "", type.location) : nullptr);
  }
  matcher.finish();
  for (const ClassId id : module.classes.ids()) {
    for (ClassId above = id; above && classes[id] == nullptr; above = module.classes[above].parent) {
      classes[id] = classes[above];
    }
  }
}

const Binding* Links::of(const Variable& variable) const {
  const auto found = variables.find(&variable);
  return found == variables.end() ? nullptr : found->second;
}

}  // namespace fabula::api
