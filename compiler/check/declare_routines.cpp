#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"

namespace fabula::check {
namespace {

Function::Kind kindOf(ast::RoutineKind kind) {
  switch (kind) {
    case ast::RoutineKind::Action: return Function::Kind::Action;
    case ast::RoutineKind::Event: return Function::Kind::Handler;
    case ast::RoutineKind::Gateway: return Function::Kind::Gateway;
    default: return Function::Kind::Routine;
  }
}

bool takesMessage(ast::RoutineKind kind) {
  return kind == ast::RoutineKind::Event || kind == ast::RoutineKind::Gateway || kind == ast::RoutineKind::Message;
}

std::vector<TypeId> parameterTypes(Context& context, const ast::File& file, const ast::Routine& routine,
                                   ClassId owner) {
  std::vector<TypeId> types;
  for (const ast::Variable& parameter : routine.parameters) {
    TypeId type = parameter.broken || !parameter.type ? kError : context.resolveType(file, parameter.type, owner);
    std::string_view refusal;
    if (takesMessage(routine.kind)) refusal = "a message carries copies of its arguments";
    if (routine.kind == ast::RoutineKind::Operator) refusal = "an operator works on values";
    if (routine.native) refusal = "the host gets copies of the arguments";
    if (parameter.byReference && !refusal.empty()) {
      context.report(Code::Misplaced, parameter.name.span,
                     fmt::format("{} can't be a 'var' parameter: {}", quoted(file[parameter.name]), refusal));
    } else if (parameter.byReference) {
      type = context.referenceTo(type);
    }
    types.push_back(type);
  }
  return types;
}

std::string signature(const Module& module, std::string_view name, std::span<const TypeId> parameters) {
  std::string text = std::string(name) + '(';
  for (const TypeId type : parameters)
    text += (text.back() == '(' ? "" : ", ") + typeName(module, type, Language::Scriptarin);
  return text + ')';
}

bool sameTypes(std::span<const TypeId> a, std::span<const TypeId> b) {
  return std::ranges::equal(a, b, [](TypeId x, TypeId y) { return x == y || x == kError || y == kError; });
}

bool isFiredWithArguments(const Context& context, std::string_view name) {
  return std::ranges::any_of(context.files(), [&](const ast::File& file) {
    return std::ranges::any_of(file.rules, [&](const ast::Rule& rule) {
      return !rule.arguments.empty() && equalIgnoringCase(file[rule.event], name);
    });
  });
}

MessageId declareMessage(Context& context, const ast::File& file, const ast::Routine& routine, std::string_view name,
                         std::span<const TypeId> parameters) {
  const bool library = context.isLibrary(file.source);
  NameTable& names = context.table(Space::Message, library);
  const std::string key =
      parameters.empty() && isFiredWithArguments(context, name) ? withoutParameters(name) : std::string(name);
  const auto enter = [&](MessageId id) {
    names.add({key, {.index = id.index}, routine.name.span, true, library});
    return id;
  };
  const auto match = context.find(Space::Message, key, {true, library});
  const bool unsure = routine.broken || std::ranges::find(parameters, kError) != parameters.end();
  if (match) {
    const MessageId id(match->index);
    const Message& known = context.module().messages[id];
    const bool own = match.entry->library == library;
    if (routine.broken || context.brokenMessages.contains(id.index) || sameTypes(known.parameters, parameters))
      return own ? id : enter(id);
    // With other parameters than a library's message, it is the game's own.
    if (own) {
      context
          .report(
              known.parameters.size() == parameters.size() ? Code::TypeMismatch : Code::WrongArguments,
              routine.name.span,
              fmt::format("this takes {}, but the message is {}", quoted(signature(context.module(), name, parameters)),
                          quoted(signature(context.module(), known.name, known.parameters))))
          .note(match.entry->span, "the message is declared here")
          .suggest("a message has one list of parameter types in the whole game");
      context.brokenMessages.insert(id.index);
      return id;
    }
  }
  const MessageId id = context.edit().messages.add(
      {std::string(name), {parameters.begin(), parameters.end()}, context.locate(routine.name.span)});
  if (unsure) context.brokenMessages.insert(id.index);
  return enter(id);
}

void declareOperator(Context& context, const ast::Routine& routine, FunctionId id) {
  const Function& function = context.module().functions[id];
  if (routine.broken) return;
  const std::size_t wanted = routine.op == ast::Op::Not || routine.op == ast::Op::Negate ? 1 : 2;
  if (routine.op == ast::Op::And || routine.op == ast::Op::Or || routine.op == ast::Op::In ||
      routine.op == ast::Op::Is) {
    context.report(Code::Misplaced, routine.name.span, "this operator can't be given another meaning")
        .suggest("declare a function instead");
    return;
  }
  if (function.parameters.size() != wanted) {
    context.report(Code::WrongArguments, routine.name.span,
                   fmt::format("the operator {} must have {}", quoted(function.name),
                               wanted == 1 ? "one parameter" : "two parameters"));
    return;
  }
  if (function.result == kVoid) {
    context.report(Code::TypeMismatch, routine.name.span, "an operator must have a result")
        .suggest("add its type after a ':'");
    context.edit().functions[id].result = kError;
  }
  const FunctionId first = context.addOperator(id);
  if (!first || std::ranges::find(function.parameters, kError) != function.parameters.end()) return;
  context
      .report(Code::DuplicateName, routine.name.span,
              fmt::format("the operator {} is declared twice for these types", quoted(function.name)))
      .note(context.program().functions[first].name, "the first declaration is here");
}

TypeId hostType(const manifest::Text& name) {
  constexpr std::pair<std::string_view, TypeId> kTypes[] = {
      {"int", kInt}, {"real", kReal}, {"bool", kBool}, {"string", kString}, {"point", kPoint}};
  for (const auto& [spelling, type] : kTypes) {
    if (spelling == name.text) return type;
  }
  return kError;
}

}  // namespace

FunctionId addRoutine(Declarations& declarations, const ast::File& file, const ast::Routine& routine, ClassId owner,
                      u32 state) {
  Context& context = declarations.context;
  Function function{
      .name = std::string(routine.kind == ast::RoutineKind::Operator ? operatorName(routine.op) : file[routine.name]),
      .kind = kindOf(routine.kind),
      .language = file.language,
      .owner = owner,
      .state = state,
      .latent = routine.latent,
      .native = routine.native,
      .parameters = parameterTypes(context, file, routine, owner)};
  if (owner) function.parameters.insert(function.parameters.begin(), context.entityType(owner));
  if (routine.result) function.result = context.resolveType(file, routine.result, owner);
  if (routine.kind == ast::RoutineKind::Gateway) function.result = kBool;
  const FunctionId id = context.addFunction(std::move(function), routine.name.span);
  if (routine.broken) context.brokenFunctions.insert(id.index);
  declarations.routines.push_back({&file, &routine, id});
  return id;
}

void declareFreeRoutine(Declarations& declarations, const ast::File& file, const ast::Routine& routine) {
  if (routine.kind == ast::RoutineKind::Message) return;
  Context& context = declarations.context;
  if (takesMessage(routine.kind)) {
    context
        .report(Code::Misplaced, routine.name.span,
                fmt::format("{} stands before the first class, so no entity has it", quoted(file[routine.name])))
        .suggest("move it below a 'class' line");
    declareMessage(context, file, routine,
                   file[routine.name].substr(std::min<std::size_t>(2, file[routine.name].size())),
                   parameterTypes(context, file, routine, {}));
    context.program().damaged = true;
    return;
  }
  const FunctionId id = addRoutine(declarations, file, routine, {});
  if (routine.kind == ast::RoutineKind::Operator) return declareOperator(context, routine, id);
  context.declare(Space::Value, file, routine.name, {Symbol::Kind::Function, id.index});
}

void declareMessages(Declarations& declarations) {
  Context& context = declarations.context;
  const auto among = [&](const ast::File& file, const std::vector<ast::Routine>& routines, ClassId owner) {
    for (const ast::Routine& routine : routines) {
      if (routine.kind != ast::RoutineKind::Message || !routine.name) continue;
      declareMessage(context, file, routine, file[routine.name], parameterTypes(context, file, routine, owner));
    }
  };
  // A library's handlers declare its messages before the game says anything of them.
  const auto handlers = [&](const ast::File& file, const std::vector<ast::Routine>& routines, ClassId owner) {
    for (const ast::Routine& routine : routines) {
      if (routine.kind == ast::RoutineKind::Message || !takesMessage(routine.kind) || file[routine.name].size() <= 2)
        continue;
      declareMessage(context, file, routine, file[routine.name].substr(2),
                     parameterTypes(context, file, routine, owner));
    }
  };
  for (const bool library : {true, false}) {
    for (const ast::File& file : context.files()) {
      if (context.isLibrary(file.source) == library) among(file, file.routines, {});
    }
    for (const ClassId id : declarations.classes.ids()) {
      const auto [file, syntax] = declarations.classes[id];
      if (context.isLibrary(file->source) == library) among(*file, syntax->routines, id);
    }
    for (const ClassId id : declarations.classes.ids()) {
      const auto [file, syntax] = declarations.classes[id];
      if (!library || !context.isLibrary(file->source)) continue;
      handlers(*file, syntax->routines, id);
      for (const ast::State& state : syntax->states) handlers(*file, state.routines, id);
    }
  }
}

MessageId messageOf(Declarations& declarations, const ast::File& file, const ast::Routine& routine, FunctionId id) {
  Context& context = declarations.context;
  if (!routine.name) return {};
  std::string_view name = file[routine.name];
  if (name.size() > 2 && equalIgnoringCase(name.substr(0, 2), "on")) {
    name.remove_prefix(2);
  } else if (!routine.broken) {
    context
        .report(Code::Syntax, routine.name.span,
                fmt::format("the name of {} starts with 'On'",
                            routine.kind == ast::RoutineKind::Gateway ? "a gateway" : "a handler"))
        .didYouMean("On" + std::string(name));
  }
  const std::vector<TypeId>& parameters = context.module().functions[id].parameters;
  return declareMessage(context, file, routine, name, std::span(parameters).subspan(1));
}

void declareHostFunctions(Context& context, const manifest::Manifest& manifest) {
  for (const manifest::HostFunction& host : manifest.host) {
    if (!host.name) continue;
    Function function{.name = normalize(host.name.text), .language = Language::Carl, .native = true};
    for (const manifest::Text& type : host.takes) function.parameters.push_back(hostType(type));
    if (host.returns) function.result = hostType(host.returns);
    NameTable::Entry entry{function.name, {Symbol::Kind::Function}, host.name.span};
    entry.symbol.index = context.addFunction(std::move(function), host.name.span).index;
    context.declare(context.table(Space::Value, false), entry);
  }
}

}  // namespace fabula::check
