// event-never-fired and event-never-handled

#include <fmt/core.h>

#include <algorithm>

#include "compiler/lint/linter.hpp"
#include "vm/support/text.hpp"

namespace fabula::linting {
namespace {

struct Site {
  std::string event;
  Span span;
};

class Events {
 public:
  explicit Events(Linter& linter) : linter_(linter), module_(linter.module), handled_(module_.messages.size()) {}

  void lint() {
    findHandlers();
    findSites();
    for (const Site& site : waits_) {
      if (fired_.mayBe(site.event) || linter_.mayBeInBrokenText(site.event, site.span)) continue;
      Diagnostic& warning =
          linter_.warn(Code::EventNeverFired, site.span, fmt::format("nothing fires the event {}", quoted(site.event)));
      if (!linter_.suggestText(warning, site.span, site.event, fired_.literals())) {
        warning.suggest("if the host fires it, say so with the comment 'fabula: allow event-never-fired'");
      }
    }
    for (const Site& site : fires_) {
      if (taken_.mayBe(site.event) || mayBeInBrokenText(site.event, site.span)) continue;
      Diagnostic& warning =
          linter_.warn(Code::EventNeverHandled, site.span,
                       fmt::format("no script, action or handler takes the event {}", quoted(site.event)));
      if (withParameters_.contains(site.event)) {
        warning.suggest(fmt::format("{} has parameters, so only a 'send' reaches it", quoted("On" + site.event)));
      } else if (!linter_.suggestText(warning, site.span, site.event, taken_.literals())) {
        warning.suggest("if it is for the host, say so with the comment 'fabula: allow event-never-handled'");
      }
    }
    lintMisspeltStart();
    for (const ir::Body& body : linter_.program.bodies) {
      for (const ir::Stmt& stmt : body.stmts) {
        if (stmt.kind == ir::StmtKind::Send) lintSend(body, stmt);
      }
    }
  }

 private:
  bool mayBeInBrokenText(const std::string& name, Span span) const {
    return linter_.mayBeInBrokenText(name, span) || linter_.mayBeInBrokenText("On" + name, span);
  }

  void findHandlers() {
    for (const ClassId id : module_.classes.ids()) {
      const auto add = [&](const std::vector<Reaction>& reactions) {
        for (const Reaction& reaction : reactions) {
          // What holds an ancestor may hold this class.
          ClassId holder = id;
          while (holder && handled_[reaction.message].insert(holder).second) holder = module_.classes[holder].parent;
        }
      };
      add(module_.classes[id].reactions);
      for (const ClassState& state : module_.classes[id].states) add(state.reactions);
    }
    for (const Event& event : module_.events) {
      if (event.action || (event.message && !handled_[event.message].empty())) taken_.add(event.name);
    }
    for (const Message& message : module_.messages) {
      if (!message.parameters.empty()) withParameters_.insert(message.name);
    }
  }

  void findSites() {
    fired_.add("start");
    for (const Button& button : module_.buttons) {
      if (button.target.empty()) fired_.add(button.name);
    }
    linter_.forEachBuiltin([&](FunctionId, const ir::Body& body, const ir::Expr& call) {
      const bool fires = call.builtin() == Builtin::FireEvent;
      if (!fires && call.builtin() != Builtin::WaitEvent) return;
      const ir::ExprId name = argument(body, call, 0);
      (fires ? fired_ : taken_).add(module_, body, name);
      if (std::optional<std::string> event = constantText(module_, body, name)) {
        (fires ? fires_ : waits_).push_back({std::move(*event), body.span(call.extent)});
      }
    });
    for (const ScriptId id : module_.scripts.ids()) {
      const std::vector<Trigger>& triggers = module_.scripts[id].triggers;
      for (std::size_t index = 0; index < triggers.size(); ++index) {
        if (triggers[index].kind != Trigger::Kind::Event) continue;
        taken_.add(triggers[index].event);
        for (const std::string& event : triggers[index].earlier) {
          taken_.add(event);
          waits_.push_back({event, linter_.program.triggers[id][index]});
        }
        waits_.push_back({triggers[index].event, linter_.program.triggers[id][index]});
      }
    }
    for (const ReaRule& rule : module_.reaRules) {
      if (rule.kind != ReaRule::Kind::Fire) continue;
      fired_.add(rule.event);
      if (!rule.message || handled_[rule.message].empty())
        fires_.push_back({rule.event, linter_.nameSpan(rule.location, "FIRE")});
    }
  }

  /// Any other action that nothing names may be the host's to fire.
  void lintMisspeltStart() {
    constexpr std::string_view kStart = "start";
    const auto isStart = [&](const Event& event) { return event.action && event.name == kStart; };
    if (module_.production || linter_.program.damaged || std::ranges::any_of(module_.events, isStart)) return;
    for (const Event& event : module_.events) {
      if (!event.action || !std::ranges::is_permutation(asciiLower(event.name), kStart)) continue;
      const ir::Declared& action = linter_.program.functions[event.action];
      if (action.uses > 0 || fired_.mayBe(event.name) || module_.functions[event.action].language != Language::Carl)
        continue;
      linter_.warn(Code::EventNeverFired, action.name, fmt::format("nothing fires the event {}", quoted(event.name)))
          .suggest("did you mean 'start'?")
          .replace(action.name, std::string(kStart));
    }
  }

  void lintSend(const ir::Body& body, const ir::Stmt& send) {
    const MessageId message(send.index);
    const Type* receiver = &module_.types[body[send.target].type];
    if (receiver->kind == TypeKind::Array) receiver = &module_.types[TypeId(receiver->of)];
    if (!message || receiver->kind != TypeKind::Entity) return;
    const ClassId target(receiver->of);
    const std::set<ClassId>& handlers = handled_[message];
    const std::string handler = "On" + module_.messages[message].name;
    const Span span = body.span(send.extent);
    if ((target ? handlers.contains(target) : !handlers.empty()) || linter_.mayBeInBrokenText(handler, span)) return;
    linter_.warn(Code::EventNeverHandled, span,
                 handlers.empty() ? fmt::format("no class has a handler {} for this message", quoted(handler))
                                  : fmt::format("neither {} nor a class that expands it has a handler {}",
                                                quoted(module_.classes[target].name), quoted(handler)));
  }

  Linter& linter_;
  const Module& module_;
  Table<MessageId, std::set<ClassId>> handled_;
  NamePatterns fired_, taken_;
  Names withParameters_;
  std::vector<Site> fires_, waits_;
};

}  // namespace

void lintEvents(Linter& linter) { Events(linter).lint(); }

}  // namespace fabula::linting
