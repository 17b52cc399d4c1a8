// What to tell an author about a name that stands for nothing.

#include <fmt/core.h>

#include "compiler/check/expressions.hpp"

namespace fabula::check {
namespace {

/// The latest declared, which keeps a flood of errors among thousands of locals quick.
constexpr std::size_t kMaxLocalsShown = 500;

struct Synonym {
  std::string_view written;
  std::string_view meant;
};

/// What authors bring along from other languages, and what it is here. The first that the language has is suggested.
constexpr Synonym kForeignRoutines[] = {
    {"log", "print"},           {"println", "log"},    {"println", "print"},     {"writeln", "log"},
    {"write", "log"},           {"echo", "print"},     {"printf", "print"},      {"say", "sayLine"},
    {"sleep", "delay"},         {"wait", "delay"},     {"len", "length"},        {"size", "length"},
    {"high", "length"},         {"rand", "random"},    {"str", "toString"},      {"inttostr", "toString"},
    {"floattostr", "toString"}, {"strtoint", "toInt"}, {"int", "toInt"},         {"floor", "toInt"},
    {"push", "Append"},         {"add", "Append"},     {"copy", "substring"},    {"fire", "fireEvent"},
    {"emit", "fireEvent"},      {"exit", "quit"},      {"halt", "quit"},         {"walkto", "walkToPos"},
    {"set", "varSet"},          {"setvar", "varSet"},  {"give", "inventoryAdd"}, {"addinventory", "inventoryAdd"},
    {"changeroom", "setRoom"}};
constexpr Synonym kForeignValues[] = {{"nil", "none"}, {"null", "none"}, {"this", "self"}, {"me", "self"}};

/// Where the routine declares a local of this name further down, if it does.
Span laterLocal(const BodyChecker& checker, ast::Name name) {
  if (!checker.function() || checker.context().isSnippet()) return {};
  const Span routine = checker.context().program().functions[checker.function()].name;
  u32 end = 0;
  const auto bound = [&](const std::vector<ast::Routine>& routines) {
    for (const ast::Routine& other : routines) {
      if (other.name.span == routine) end = other.span.end;
    }
  };
  bound(checker.file().routines);
  for (const ast::Class& owner : checker.file().classes) bound(owner.routines);
  for (const ast::Variable& local : checker.file().locals) {
    if (local.name.text == name.text && local.name.span.begin > name.span.begin && local.name.span.begin < end)
      return local.name.span;
  }
  return {};
}

/// Says where the name does exist, if it does anywhere near.
void explainScope(BodyChecker& checker, ast::Name name, Diagnostic& diagnostic) {
  Context& context = checker.context();
  const std::string_view written = checker.file()[name];
  const auto explain = [&](std::string suggestion, Span declared) {
    diagnostic.fix.reset();
    diagnostic.suggest(std::move(suggestion));
    if (declared) diagnostic.note(declared, "it is declared here");
  };
  if (diagnostic.message.empty() || context.diagnostics().flooded()) return;
  for (const ir::Local& local : checker.body().locals) {
    if (local.name != written || local.extent.begin == local.extent.end) continue;
    return explain("a local variable ends with the block or loop that declares it", checker.body().span(local.extent));
  }
  if (const Span later = laterLocal(checker, name))
    return explain("a local variable must be declared before it is used", later);
  if (!checker.dialect().namesWorld && !context.isSnippet()) return;
  const ClassId owner = checker.scopes().owner;
  for (u32 state = 0; owner && state < context.module().classes[owner].states.size(); ++state) {
    if (const auto match = context.stateNames(owner, state)->find(written, true)) {
      return explain(fmt::format("it belongs to the state {}; declare it in the class for every state to see it",
                                 quoted(context.module().classes[owner].states[state].name)),
                     match.entry->span);
    }
  }
  if (const auto match = context.findState(owner, written, true)) {
    return explain(fmt::format("it is a state: switch to it with 'goto {}'", match.entry->name), {});
  }
  for (const ClassId id : context.module().classes.ids()) {
    const auto match = context.namesOf(id).members.find(written, checker.scopes().from.ignoreCase);
    if (!match || match.entry->library || id == owner || !diagnostic.suggestion.empty()) continue;
    const std::string& className = context.module().classes[id].name;
    return explain(
        fmt::format("it belongs to the class {}: write '{}.{}'", quoted(className), className, match.entry->name),
        match.entry->span);
  }
}

void showValues(BodyChecker& checker, TypeId hint, Seek seek, NearestName& nearest) {
  Context& context = checker.context();
  const Scopes& scopes = checker.scopes();
  for (const Scopes::Binding& binding :
       std::span(scopes.bindings).last(std::min(scopes.bindings.size(), kMaxLocalsShown))) {
    nearest.consider(checker.body()[binding.local].name);
  }
  if (const NameTable* inState = context.stateNames(scopes.owner, scopes.state)) context.showNames(*inState, nearest);
  if (scopes.owner) showMembers(context, scopes.owner, nearest);
  if (checker.ruleSource) {
    for (const ReaField& field : context.module().reaTypes[checker.ruleSource].columns) nearest.consider(field.name);
  }
  context.showNames(Space::Value, scopes.from, nearest);
  nearest.among(std::array{"true", "false"});
  if (!checker.dialect().namesWorld || (hint && hint <= kString)) return;
  for (const Space space : {Space::Class, Space::ReaEntity, Space::Thing, Space::Room}) {
    if (space != Space::Room || seek != Seek::Owner) context.showNames(space, scopes.from, nearest);
  }
  nearest.among(checker.dialect().valueWords);
}

}  // namespace

void showMembers(Context& context, ClassId id, NearestName& nearest) {
  for (; id; id = context.module().classes[id].parent) context.showNames(context.namesOf(id).members, nearest);
  nearest.among(std::array{"Name", "Position", "Speed"});
}

void reportUnknownValue(BodyChecker& checker, ast::Name name, TypeId hint, Seek seek) {
  Context& context = checker.context();
  const std::string_view written = checker.file()[name];
  if (context.mayHaveAnyMember(checker.scopes().owner)) return;
  if (hint != kRoom && hint != kDirection && context.reportNamesakes(written, name.span)) return;
  if (hint == kThing || hint == kRoom) {
    context.resolve(hint == kThing ? Space::Thing : Space::Room, checker.file(), name);
    return;
  }
  if (hint == kDirection) {
    Diagnostic& diagnostic =
        context.reportUnknown(written, name.span, fmt::format("there is no direction called {}", quoted(written)),
                              [](NearestName& nearest) { nearest.among(kDirections); });
    if (diagnostic.suggestion.empty()) {
      diagnostic.suggest("the directions are Front, Back, Left, Right, FrontLeft, FrontRight, BackLeft and BackRight");
    }
    return;
  }

  Diagnostic& diagnostic =
      context.reportUnknown(written, name.span, fmt::format("nothing called {} is declared", quoted(written)),
                            [&](NearestName& nearest) { showValues(checker, hint, seek, nearest); });
  const bool classes = checker.dialect().hasClasses;
  for (const Synonym& synonym : kForeignValues) {
    if (classes && equalIgnoringCase(synonym.written, written)) diagnostic.didYouMean(synonym.meant);
  }
  const auto instead = [&](std::string suggestion) { diagnostic.suggest(std::move(suggestion)).fix.reset(); };
  if (classes && equalIgnoringCase(written, "result")) instead("only a function has a result");
  if (context.find(Space::Type, written, checker.scopes().from))
    instead("it is a type; declare a variable of that type");
  if (context.find(Space::ReaType, written, checker.scopes().from)) {
    instead(fmt::format("it is an entity type: name one entity, or use 'count({0})' or 'sum({0}.Field)'", written));
  }
  if (diagnostic.suggestion.empty() && !findBuiltins(checker, written).empty()) {
    const std::string call = fmt::format(fmt::runtime(checker.dialect().call), fmt::arg("name", written));
    instead(fmt::format("to call the built-in, write '{}'", call));
  }
  explainScope(checker, name, diagnostic);
  if (diagnostic.suggestion.empty() && hint == kString) {
    diagnostic.suggest("if it is meant as text, put it in quotes").replace(name.span, fmt::format("\"{}\"", written));
  }
}

void reportUnknownRoutine(BodyChecker& checker, ast::Name name) {
  Context& context = checker.context();
  const Scopes& scopes = checker.scopes();
  const std::string_view written = checker.file()[name];
  if (context.mayHaveAnyMember(scopes.owner)) return;
  const Dialect& dialect = checker.dialect();
  Diagnostic& diagnostic = context.reportUnknown(
      written, name.span, fmt::format("there is no {} called {}", dialect.routineNoun, quoted(written)),
      [&](NearestName& nearest) {
        if (scopes.owner) showMembers(context, scopes.owner, nearest);
        context.showNames(Space::Value, scopes.from, nearest);
        for (const BuiltinInfo& builtin : builtins()) {
          if (isVisible(checker, builtin)) nearest.consider(builtin.name);
        }
        nearest.among(dialect.routineWords);
      });
  const auto instead = [&](std::string suggestion) { diagnostic.suggest(std::move(suggestion)).fix.reset(); };
  for (const BuiltinInfo& builtin : builtins()) {
    if (builtin.home == BuiltinHome::Hidden || isVisible(checker, builtin) || !equalIgnoringCase(builtin.name, written))
      continue;
    instead(builtin.home == BuiltinHome::Adventure
                ? "only the adventure language and Scriptarin have it; fire an event for a script to take"
                : "that built-in is Scriptarin's");
  }
  for (const Synonym& synonym : kForeignRoutines) {
    if (!equalIgnoringCase(synonym.written, written) || findBuiltins(checker, synonym.meant).empty()) continue;
    diagnostic.didYouMean(spelling(checker, synonym.meant));
    break;
  }
  if (dialect.callsInBrackets && (written == "break" || written == "continue")) {
    instead(fmt::format("CARL has no '{}': end the loop by its condition, or 'return'", written));
  }
  if (dialect.hasScripts && context.find(Space::Script, written)) {
    instead(fmt::format("it is a script: write 'run({})'", written));
  }
  if (dialect.hasClasses) {
    const bool handler = written.size() > 2 && equalIgnoringCase(written.substr(0, 2), "on");
    auto message = context.find(Space::Message, written, scopes.from);
    if (!message && handler) message = context.find(Space::Message, written.substr(2), scopes.from);
    if (message) instead(fmt::format("it is a message: write 'send self.{}(...)'", message.entry->name));
    if (equalIgnoringCase(written, "inc")) instead("write 'X++' or 'X += N'");
    if (equalIgnoringCase(written, "dec")) instead("write 'X--' or 'X -= N'");
    if (equalIgnoringCase(written, "exit")) instead("to leave a routine, write 'return'");
  }
  explainScope(checker, name, diagnostic);
}

}  // namespace fabula::check
