// Globals, constants and fields: their types, slots and first values.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"

namespace fabula::check {
namespace {

using Status = VariableSource::Status;

/// The inherited field whose place a namesake takes, or kNone. A namesake of another type only hides it, and so does
/// one of `Name`, which traces go by.
u32 replacedField(Context& context, ClassId owner, std::string_view name, TypeId written) {
  const Class& row = context.module().classes[owner];
  const auto inherited = context.findMember(row.parent, name, true);
  u32 index = builtinField(name).index;
  if (inherited) index = inherited->kind == Symbol::Kind::Field ? inherited->index : kNone;
  if (index == kNone || index == 0) return kNone;
  const TypeId type = row.variables[index].type;
  return !written || !type || type == written ? index : kNone;
}

class VariableChecker {
 public:
  explicit VariableChecker(Declarations& declarations)
      : declarations_(declarations), context_(declarations.context), module_(context_.edit()) {}

  void check() {
    std::vector<VariableSource>& variables = declarations_.variables;
    Table<ClassId, std::vector<VariableSource*>> fields(module_.classes.size());
    for (VariableSource& variable : variables) {
      if (variable.status == Status::Untyped) untyped_.emplace(keyOf(variable), &variable);
      if (!variable.global) fields[variable.owner].push_back(&variable);
    }
    for (VariableSource& variable : variables) findType(variable);
    for (const ClassId id : declarations_.parentsFirst) layOutClass(id);
    for (VariableSource& variable : variables) {
      if (variable.global) checkValue(variable);
    }
    for (const ClassId id : declarations_.parentsFirst) {
      inheritValues(id);
      for (VariableSource* field : fields[id]) checkValue(*field);
    }
  }

 private:
  static u64 keyOf(ClassId owner, u32 index) { return u64{owner.index} << 32 | index; }
  static u64 keyOf(const VariableSource& variable) {
    return variable.global ? keyOf({}, variable.global.index) : keyOf(variable.owner, variable.field);
  }

  Variable& rowOf(const VariableSource& variable) {
    return variable.global ? module_.globals[variable.global]
                           : module_.classes[variable.owner].variables[variable.field];
  }

  static void enterScope(BodyChecker& checker, const VariableSource& variable) {
    checker.scopes().owner = variable.owner;
    checker.scopes().state = variable.state;
    if (!variable.global) addSelf(checker, variable.owner);
  }

  FunctionId addInitializer(const VariableSource& variable) {
    Function function{
        .name = rowOf(variable).name, .kind = Function::Kind::Initializer, .language = variable.file->language};
    if (!variable.global) {
      function.owner = variable.owner;
      function.parameters = {context_.entityType(variable.owner)};
    }
    const FunctionId id = context_.addFunction(std::move(function), variable.syntax->name.span);
    context_.program().functions[id] = {};
    return id;
  }

  /// Types what the variable needs first, with a stack of its own: a chain of constants may be of any length.
  void findType(VariableSource& root) {
    std::vector<VariableSource*> stack;
    if (root.status == Status::Untyped) stack.push_back(&root);
    while (!stack.empty()) {
      VariableSource& variable = *stack.back();
      if (variable.status >= Status::Typed || tryTyping(variable)) {
        stack.pop_back();
        continue;
      }
      variable.status = Status::BeingTyped;
      for (const Context::Awaited& awaited : context_.awaited) {
        VariableSource* needed = untyped_.at(keyOf(awaited.owner, awaited.index));
        if (needed->status == Status::BeingTyped) {
          reportCircle(variable, *needed);
          break;
        }
        stack.push_back(needed);
      }
    }
  }

  void reportCircle(VariableSource& variable, const VariableSource& needed) {
    const std::string name = quoted(rowOf(variable).name);
    Diagnostic& diagnostic = context_.report(Code::TypeMismatch, variable.syntax->name.span,
                                             fmt::format("the value of {} depends on itself", name));
    if (&needed != &variable)
      diagnostic.note(needed.syntax->name.span,
                      fmt::format("it needs {}, which needs {}", quoted(rowOf(needed).name), name));
    rowOf(variable).type = kError;
    variable.status = Status::Done;
  }

  /// A silent trial, since fields have no slots yet. False if it names variables that have no type yet.
  bool tryTyping(VariableSource& variable) {
    context_.awaited.clear();
    Diagnostics ignored;
    Diagnostics& real = context_.redirect(ignored);
    BodyChecker checker(context_, *variable.file);
    enterScope(checker, variable);
    ir::ExprId value = checker.expression(variable.syntax->value, variable.written);
    const bool staysWhole = variable.syntax->constant && checker.typeOf(value) == kInt;
    const TypeId type = variable.written ? variable.written : staysWhole ? kInt : inferredType(checker, value);
    value = checker.convert(value, type, {});
    context_.redirect(real);
    if (!context_.awaited.empty()) return false;

    rowOf(variable).type = type;
    variable.status = Status::Typed;
    if (!variable.global) return true;
    if (std::optional<Value> folded = ignored.hasErrors() ? std::nullopt : checker.fold(value)) {
      rowOf(variable).initial = std::move(*folded);
      variable.status = Status::Done;
    } else {
      rowOf(variable).initializer = addInitializer(variable);
    }
    return true;
  }

  void layOutClass(ClassId id) {
    Class& row = module_.classes[id];
    const Class* parent = row.parent ? &module_.classes[row.parent] : nullptr;
    for (u32 at = 0; parent && at < parent->states.size(); ++at) {
      if (!context_.namesOf(id).inState.contains(at)) row.states[at] = parent->states[at];
    }
    u32 slot = 0;
    for (std::size_t at = 0; at < row.variables.size(); ++at) {
      Variable& variable = row.variables[at];
      if (!variable.type) variable.type = parent->variables[at].type;
      variable.slot = slot;
      slot += slotCount(module_.types, variable.type);
      if (variable.owner != id || variable.state == kNone) continue;
      ClassState& state = row.states[variable.state];
      if (state.slotCount == 0) state.firstSlot = variable.slot;
      state.slotCount = slot - state.firstSlot;
    }
  }

  void inheritValues(ClassId id) {
    Class& row = module_.classes[id];
    if (row.parent) std::ranges::copy(module_.classes[row.parent].variables, row.variables.begin());
  }

  void checkValue(const VariableSource& variable) {
    // A state's variables get their values from its code.
    if (variable.status == Status::Done || (!variable.global && variable.state != kNone)) return;
    const ast::Variable& syntax = *variable.syntax;
    const TypeId type = rowOf(variable).type;
    if (variable.written && variable.written != type && variable.written != kError && type != kError) {
      context_.report(Code::TypeMismatch, syntax.name.span,
                      fmt::format("{} replaces an inherited field, so it must be {}", quoted(rowOf(variable).name),
                                  context_.describe(type, Language::Scriptarin)));
      return;
    }
    rowOf(variable).initial = {};
    if (!variable.global) rowOf(variable).initializer = {};
    if (!syntax.value) return;

    BodyChecker checker(context_, *variable.file);
    enterScope(checker, variable);
    const bool inferred = !variable.written && type == kError;
    const ir::ExprId given = checker.expression(syntax.value, inferred ? TypeId() : type);
    const ir::ExprId value = checker.convert(given, type, {"the value of", (*variable.file)[syntax.name]});
    std::optional<Value> folded = rowOf(variable).initializer ? std::nullopt : checker.fold(value);
    if (folded) {
      rowOf(variable).initial = std::move(*folded);
      return;
    }
    if (!rowOf(variable).initializer) rowOf(variable).initializer = addInitializer(variable);
    const Span name = syntax.name.span;
    const ir::ExprId target = variable.global
                                  ? checker.node(ir::ExprKind::Global, type, name, {}, variable.global.index)
                                  : checker.node(ir::ExprKind::Field, type, name,
                                                 checker.local(checker.scopes().self, name), rowOf(variable).slot);
    checker.body().exprs[target].native = rowOf(variable).native;
    checker.finishAs(rowOf(variable).initializer, checker.add({.kind = ir::StmtKind::Assign,
                                                               .extent = name.to((*variable.file)[syntax.value].span),
                                                               .target = target,
                                                               .value = value}));
  }

  Declarations& declarations_;
  Context& context_;
  Module& module_;
  std::unordered_map<u64, VariableSource*> untyped_;
};

}  // namespace

void declareVariable(Declarations& declarations, const ast::File& file, const ast::Variable& variable, ClassId owner,
                     u32 state) {
  if (!variable.name) return;
  Context& context = declarations.context;
  VariableSource source{&file, &variable, owner, state};
  if (variable.type) source.written = context.resolveType(file, variable.type, owner);
  if (variable.broken || (!variable.type && !variable.value)) source.written = kError;
  const bool pending = variable.value && (variable.constant || !source.written);
  Variable row{.name = std::string(file[variable.name]),
               .kind = variable.constant ? Variable::Kind::Constant : Variable::Kind::Plain,
               .type = pending ? TypeId() : source.written,
               .native = variable.native,
               .owner = owner,
               .state = state};
  const Viewpoint from = context.viewpoint(file);
  NameTable::Entry entry{row.name, {}, variable.name.span, from.ignoreCase, from.library};
  if (pending) source.status = Status::Untyped;

  if (!owner || variable.constant) {
    source.global = context.addGlobal(std::move(row), variable.name.span);
    entry.symbol = {Symbol::Kind::Global, source.global.index};
  } else {
    source.field = state == kNone ? replacedField(context, owner, row.name, source.written) : kNone;
    std::vector<Variable>& fields = context.edit().classes[owner].variables;
    if (source.field != kNone) {
      source.status = Status::Typed;
    } else {
      source.field = static_cast<u32>(fields.size());
      row.location = context.locate(variable.name.span);
      fields.push_back(std::move(row));
      context.program().fields[owner].push_back({variable.name.span});
    }
    entry.symbol = {Symbol::Kind::Field, source.field};
  }
  context.declare(!owner           ? context.table(Space::Value, from.library)
                  : state == kNone ? context.namesOf(owner).members
                                   : context.namesOf(owner).inState[state],
                  std::move(entry));
  if (variable.value || !source.global) declarations.variables.push_back(source);
}

void checkVariables(Declarations& declarations) { VariableChecker(declarations).check(); }

}  // namespace fabula::check
