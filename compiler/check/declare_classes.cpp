#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"

namespace fabula::check {
namespace {

constexpr double kDefaultSpeed = 100;

std::string heading(const Module& module, const Function& function) {
  std::string text = fmt::format("{} {}(", function.result == kVoid ? "procedure" : "function", function.name);
  for (std::size_t at = 1; at < function.parameters.size(); ++at) {
    text += (at == 1 ? "" : ", ") + typeName(module, function.parameters[at], Language::Scriptarin);
  }
  return text + (function.result == kVoid ? ")" : "): " + typeName(module, function.result, Language::Scriptarin));
}

bool sameSignature(const Function& a, const Function& b) {
  const auto same = [](TypeId x, TypeId y) { return x == y || x == kError || y == kError; };
  return same(a.result, b.result) &&
         std::ranges::equal(std::span(a.parameters).subspan(1), std::span(b.parameters).subspan(1), same);
}

class MemberDeclarer {
 public:
  MemberDeclarer(Declarations& declarations, ClassId id)
      : declarations_(declarations),
        context_(declarations.context),
        module_(context_.edit()),
        id_(id),
        row_(module_.classes[id]),
        file_(*declarations.classes[id].file),
        syntax_(*declarations.classes[id].syntax) {}

  void declare() {
    inherit();
    row_.variables.reserve(row_.variables.size() + syntax_.variables.size());
    for (const ast::Variable& variable : syntax_.variables) declareVariable(declarations_, file_, variable, id_);
    for (const ast::Routine& routine : syntax_.routines) {
      if (routine.kind == ast::RoutineKind::Operator) declareFreeRoutine(declarations_, file_, routine);
      if (routine.kind == ast::RoutineKind::Function || routine.kind == ast::RoutineKind::Procedure)
        declareMethod(routine);
    }
    row_.reactions = reactions(syntax_.routines, kNone, row_.reactions);
    for (const ast::State& state : syntax_.states) declareState(state);
    if (row_.firstState == kNone && !row_.states.empty()) row_.firstState = 0;
  }

 private:
  void inherit() {
    if (row_.parent) {
      const Class& parent = module_.classes[row_.parent];
      row_.variables = parent.variables;
      row_.methods = parent.methods;
      row_.states = parent.states;
      row_.firstState = parent.firstState;
      row_.reactions = parent.reactions;
    } else {
      row_.variables = {{.name = "Name", .type = kString, .slot = kNameSlot},
                        {.name = "Position", .type = kPoint, .slot = kPositionSlot},
                        {.name = "Speed", .type = kReal, .slot = kSpeedSlot, .initial = Value::ofReal(kDefaultSpeed)}};
    }
    context_.program().fields[id_].resize(row_.variables.size());
  }

  NameTable::Entry entry(ast::Name name, Symbol symbol) const {
    return {std::string(file_[name]), symbol, name.span, true, context_.isLibrary(file_.source)};
  }

  /// Whether it takes the inherited method's place. One that doesn't fit a library's method merely hides it.
  bool replaces(FunctionId id, const NameTable::Entry& inherited, const ast::Routine& routine) {
    Function& function = module_.functions[id];
    const Function& old = module_.functions[FunctionId(inherited.symbol.index)];
    if (routine.broken || context_.brokenFunctions.contains(inherited.symbol.index)) return true;
    const bool same = sameSignature(function, old);
    if (same && (old.latent || !function.latent)) {
      // Callers of the old one are ready to wait.
      function.latent = old.latent;
      return true;
    }
    if (inherited.library && !context_.isLibrary(file_.source)) return false;
    Diagnostic& diagnostic =
        same ? context_
                   .report(Code::TypeMismatch, routine.name.span,
                           fmt::format("{} is latent, but the method that it replaces isn't", quoted(function.name)))
                   .suggest("make both latent, so that callers expect to wait")
             : context_
                   .report(
                       function.parameters.size() == old.parameters.size() ? Code::TypeMismatch : Code::WrongArguments,
                       routine.name.span,
                       fmt::format("{} replaces a method of {}, so it must have the same parameters and result",
                                   quoted(function.name), quoted(module_.classes[old.owner].name)))
                   .suggest(fmt::format("declare it as '{}', or rename it", heading(module_, old)));
    diagnostic.note(inherited.span, "the method that it replaces is here");
    context_.brokenFunctions.insert(id.index);
    return true;
  }

  void declareMethod(const ast::Routine& routine) {
    const FunctionId id = addRoutine(declarations_, file_, routine, id_);
    const auto inherited = context_.findMember(row_.parent, file_[routine.name], true);
    u32& slot = module_.functions[id].method;
    if (inherited && inherited->kind == Symbol::Kind::Method && replaces(id, *inherited.entry, routine)) {
      slot = module_.functions[FunctionId(inherited->index)].method;
      row_.methods[slot] = id;
    } else {
      slot = static_cast<u32>(row_.methods.size());
      row_.methods.push_back(id);
    }
    if (routine.name)
      context_.declare(context_.namesOf(id_).members, entry(routine.name, {Symbol::Kind::Method, id.index}));
  }

  /// The handlers and gateways among `routines`, on top of the inherited ones.
  std::vector<Reaction> reactions(const std::vector<ast::Routine>& routines, u32 state,
                                  const std::vector<Reaction>& inherited) {
    std::map<MessageId, Reaction> byMessage;
    for (const Reaction& reaction : inherited) byMessage[reaction.message] = reaction;
    NameTable names[2];
    for (const ast::Routine& routine : routines) {
      const bool gateway = routine.kind == ast::RoutineKind::Gateway;
      if (!gateway && routine.kind != ast::RoutineKind::Event) continue;
      const FunctionId id = addRoutine(declarations_, file_, routine, id_, state);
      if (!routine.name || !context_.declare(names[gateway], entry(routine.name, {}))) continue;
      Reaction& reaction = byMessage[messageOf(declarations_, file_, routine, id)];
      (gateway ? reaction.gateway : reaction.handler) = id;
    }
    std::vector<Reaction> sorted;
    for (const auto& [message, reaction] : byMessage) sorted.push_back({message, reaction.gateway, reaction.handler});
    return sorted;
  }

  void markInitial(const ast::State& state, u32 index) {
    if (initial_) {
      context_
          .report(Code::Misplaced, state.name.span,
                  fmt::format("{} and {} are both marked 'initial'", quoted(file_[initial_->name]),
                              quoted(file_[state.name])))
          .note(initial_->name.span, "the first mark is here")
          .suggest(fmt::format("an entity starts in one state: remove the mark from {} or {}",
                               quoted(file_[initial_->name]), quoted(file_[state.name])));
      return;
    }
    initial_ = &state;
    row_.firstState = index;
  }

  void declareState(const ast::State& state) {
    ClassNames& names = context_.namesOf(id_);
    const std::string_view name = file_[state.name];
    const auto inherited =
        names.states.find(name, true) ? NameTable::Match() : context_.findState(row_.parent, name, true);
    const u32 index = inherited ? inherited->index : static_cast<u32>(row_.states.size());
    if (!inherited) row_.states.emplace_back();
    row_.states[index] = {.name = std::string(name), .location = context_.locate(state.name.span)};
    if (state.name) context_.declare(names.states, entry(state.name, {.index = index}));
    names.inState.try_emplace(index);
    if (state.initial) markInitial(state, index);

    for (const ast::Variable& variable : state.variables) declareVariable(declarations_, file_, variable, id_, index);
    for (const ast::StmtId section : {state.init, state.loop, state.exit}) {
      if (!section) continue;
      for (const ast::StmtId child : file_[file_[section].children]) {
        if (file_[child].kind == ast::StmtKind::Declare)
          declareVariable(declarations_, file_, file_[file_[child].local], id_, index);
      }
    }
    row_.states[index].reactions = reactions(state.routines, index, {});
    declarations_.states.push_back({&file_, &state, id_, index});
  }

  Declarations& declarations_;
  Context& context_;
  Module& module_;
  ClassId id_;
  Class& row_;
  const ast::File& file_;
  const ast::Class& syntax_;
  const ast::State* initial_ = nullptr;
};

}  // namespace

void declareMembers(Declarations& declarations, ClassId id) { MemberDeclarer(declarations, id).declare(); }

}  // namespace fabula::check
