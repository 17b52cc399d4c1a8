// Rebuilds from a module's tables the names that checking its sources declared.

#include "compiler/check/context.hpp"
#include "compiler/check/expressions.hpp"

namespace fabula::check {

void Context::indexModule() {
  recordsAreLaidOut_ = isSnippet();
  const auto entry = [&](const auto& row, Symbol symbol) {
    return NameTable::Entry{.name = row.name, .symbol = symbol, .library = isLibrary(row.location)};
  };
  const auto enter = [&](Space space, const auto& row, Symbol symbol) {
    table(space, isLibrary(row.location)).add(entry(row, symbol));
  };
  const auto enterRows = [&](Space space, const auto& rows) {
    for (const auto id : rows.ids()) enter(space, rows[id], {.index = id.index});
  };
  enterRows(Space::Class, module_.classes);
  enterRows(Space::Message, module_.messages);
  enterRows(Space::Room, module_.rooms);
  enterRows(Space::Thing, module_.things);
  for (const ThingId id : module_.things.ids()) {
    if (shortName(module_.things[id].name) != module_.things[id].name) addNamesake(id);
  }
  enterRows(Space::Script, module_.scripts);
  enterRows(Space::ReaType, module_.reaTypes);
  enterRows(Space::ReaAction, module_.reaActions);
  for (const ReaSeed& seed : module_.reaWorld) {
    if (!seed.name.empty()) enter(Space::ReaEntity, seed, {.index = seed.type.index});
  }

  classNames_.resize(module_.classes.size());
  for (const ClassId id : module_.classes.ids()) indexClass(id);
  for (const GlobalId id : module_.globals.ids()) {
    const Variable& global = module_.globals[id];
    if (global.kind == Variable::Kind::Visits && global.script)
      visitCounters[module_.functions[global.script].name] = id;
    if (global.isHidden()) continue;
    const Symbol symbol{Symbol::Kind::Global, id.index};
    if (!global.owner) {
      enter(Space::Value, global, symbol);
    } else {
      ClassNames& names = classNames_[global.owner];
      (global.state == kNone ? names.members : names.inState[global.state]).add(entry(global, symbol));
    }
  }
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    if (function.owner || (function.kind != Function::Kind::Routine && function.kind != Function::Kind::Action))
      continue;
    if (dialectOf(function.language).hasClasses && isOperatorName(function.name)) {
      addOperator(id);
    } else {
      enter(Space::Value, function, {Symbol::Kind::Function, id.index});
    }
  }

  // What a class declares is known outside it only where nothing else has the name.
  for (const bool owned : {false, true}) {
    for (const TypeId id : module_.types.ids()) {
      const Type& type = module_.types[id];
      if (static_cast<bool>(type.owner) != owned) continue;
      if (type.isComposite()) {
        indexComposite(id);
        continue;
      }
      if (type.kind != TypeKind::Enum && type.kind != TypeKind::Record) {
        derivedTypes_.emplace(u64{type.of} << 8 | static_cast<u8>(type.kind), id);
        continue;
      }
      enter(Space::Type, type, {.index = id.index});
      if (owned) classNames_[type.owner].types.add(entry(type, {.index = id.index}));
      for (u32 at = 0; type.kind == TypeKind::Enum && at < type.members.size(); ++at) {
        NameTable::Entry member = entry(type, {Symbol::Kind::EnumMember, id.index, at});
        member.name = type.members[at].name;
        if (owned) classNames_[type.owner].members.add(member);
        table(Space::Value, member.library).add(member);
      }
    }
  }
}

void Context::indexClass(ClassId id) {
  const Class& row = module_.classes[id];
  ClassNames& names = classNames_[id];
  const bool library = isLibrary(row.location);
  for (u32 at = 0; at < row.states.size(); ++at) {
    const std::vector<ClassState>* inherited = row.parent ? &module_.classes[row.parent].states : nullptr;
    if (inherited && at < inherited->size() && (*inherited)[at].location == row.states[at].location) continue;
    names.states.add({.name = row.states[at].name, .symbol = {.index = at}, .library = library});
    names.inState.try_emplace(at);
  }
  for (u32 at = 0; at < row.variables.size(); ++at) {
    const Variable& variable = row.variables[at];
    if (variable.owner != id) continue;
    (variable.state == kNone ? names.members : names.inState[variable.state])
        .add({.name = variable.name, .symbol = {Symbol::Kind::Field, at}, .library = library});
  }
  for (const FunctionId method : row.methods) {
    if (module_.functions[method].owner != id) continue;
    names.members.add(
        {.name = module_.functions[method].name, .symbol = {Symbol::Kind::Method, method.index}, .library = library});
  }
}

}  // namespace fabula::check
