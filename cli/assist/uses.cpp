// Enters the uses of names into the index, those in texts too, and unites the declarations that must share a name.

#include <algorithm>

#include "cli/assist/scope.hpp"
#include "compiler/source/names.hpp"

namespace fabula::assist {
namespace {

class Linker {
 public:
  explicit Linker(Snapshot& game)
      : game_(game), index_(game.index), references_(settle(game.analysis.references.value())) {
    for (const BuiltinInfo& builtin : builtins()) {
      if (builtin.id == Builtin::FireEvent || builtin.id == Builtin::WaitEvent ||
          builtin.names[0] == Resource::SpriteOrThing)
        takersOfNames_.push_back(&builtin);
    }
  }

  void run() {
    for (const auto& [use, declaration] : references_) {
      const SymbolId id = index_.declaredAt(declaration);
      const std::string_view written = game_.sources().text(use);
      if (id && (written == index_[id].name || equalIgnoringCase(written, index_[id].name))) index_.addUse({use, id});
    }
    for (const ast::File& tree : game_.analysis.trees) {
      for (const ast::Class& each : tree.classes) setBase(each.name, each.base);
      for (const ast::Instance& entity : tree.world) setBase(entity.name, entity.type);
    }
    for (const SymbolId id : index_.ids()) uniteWithKin(id);
    uniteSharedFields();
    for (const ast::File& tree : game_.analysis.trees) linkTexts(tree);
  }

 private:
  References::const_iterator firstFrom(Span use) const {
    return std::ranges::lower_bound(references_, use, {}, &Reference::use);
  }

  SymbolId meantAt(Span use) const {
    const auto found = firstFrom(use);
    return found != references_.end() && found->use == use ? index_.declaredAt(found->declaration) : SymbolId();
  }

  void setBase(const ast::Name& name, const ast::Name& base) {
    const SymbolId id = name && base ? index_.declaredAt(name.span) : SymbolId(), meant = meantAt(base.span);
    if (!id || !meant) return;
    // Classes that expand each other have been reported.
    for (SymbolId above = meant; above; above = index_[above].base) {
      if (above == id) return;
    }
    index_.edit(id).base = meant;
  }

  void uniteWithKin(SymbolId id) {
    const Symbol& symbol = index_[id];
    if (symbol.kind == Kind::Event) return index_.unite(id, firstEvent(symbol.name));
    if (symbol.kind == Kind::Action) {
      if (const SymbolId message = firstEvent(symbol.name)) index_.unite(id, message);
    } else if (symbol.kind == Kind::Thing) {
      // An item and its object are one thing, and a trigger or a play may mean any of several rooms' namesakes.
      const std::span<const SymbolId> others = index_.named(symbol.name);
      index_.unite(id, *std::ranges::find_if(others, [&](SymbolId other) {
                     return index_[other].kind == Kind::Thing && index_[other].name == symbol.name;
                   }));
    } else if (symbol.parent && index_[symbol.parent].kind == Kind::Class) {
      const SymbolId base = index_[symbol.parent].base;
      const SymbolId replaced = base ? memberNamed(index_, base, symbol.name, symbol.kind) : SymbolId();
      if (replaced) index_.unite(id, replaced);
    }
  }

  SymbolId firstEvent(std::string_view name) const {
    const std::span<const SymbolId> namesakes = index_.named(name);
    const auto found = std::ranges::find(namesakes, Kind::Event, [&](SymbolId id) { return index_[id].kind; });
    return found != namesakes.end() ? *found : SymbolId();
  }

  /// A name in an action's clause stands for a field of each of its sources or of each of its targets.
  void uniteSharedFields() {
    const Module& module = game_.module();
    Table<ReaActionId, std::vector<ReaTypeId>> sources(module.reaActions.size());
    for (const ReaTypeId id : module.reaTypes.ids()) {
      for (const ReaActionId action : module.reaTypes[id].actions) sources[action].push_back(id);
    }
    for (const ReaActionId id : module.reaActions.ids()) {
      const ReaAction& action = module.reaActions[id];
      const SymbolId declared = index_.find(Kind::ReaAction, action.name);
      if (!declared) continue;
      std::vector<ReaTypeId> targets = action.targets;
      if (action.targetsSelf) targets.insert(targets.end(), sources[id].begin(), sources[id].end());
      const Span whole = index_[declared].whole;
      for (const Reference& each : std::span(firstFrom(whole.before()), firstFrom(whole.after()))) {
        const SymbolId field = index_.declaredAt(each.declaration);
        if (!field || index_[field].kind != Kind::Field) continue;
        uniteFields(field, sources[id]);
        uniteFields(field, targets);
      }
    }
  }

  void uniteFields(SymbolId field, const std::vector<ReaTypeId>& side) {
    std::vector<SymbolId> namesakes;
    for (const ReaTypeId type : side) {
      const SymbolId owner = index_.find(Kind::ReaType, game_.module().reaTypes[type].name);
      if (const SymbolId each = owner ? memberNamed(index_, owner, index_[field].name, Kind::Field) : SymbolId())
        namesakes.push_back(each);
    }
    if (std::ranges::count(namesakes, field) == 0) return;
    for (const SymbolId each : namesakes) index_.unite(field, each);
  }

  /// Without its quotes. Nowhere if it is no whole string.
  Span contentsOf(Span string) const {
    const std::string_view text = string ? game_.sources().text(string) : "";
    const bool plain = text.size() > 2 && text.starts_with('"') && text.find('"', 1) == text.size() - 1;
    return plain ? Span{string.file, string.begin + 1, string.end - 1} : Span();
  }

  void addText(Span contents, SymbolId id, bool listens = false) {
    if (id) index_.addUse({.span = contents, .symbol = id, .declares = listens, .inText = true});
  }

  void addEvent(Span string, bool listens) {
    if (const Span name = contentsOf(string)) addText(name, eventNamed(index_, game_.sources().text(name)), listens);
  }

  void linkCall(const ast::File& tree, const ast::Expr& call) {
    if (tree[call.left].kind != ast::ExprKind::Name || call.items.count == 0) return;
    const auto isCalled = [&](const BuiltinInfo* each) {
      const std::string_view name = tree[tree[call.left].text];
      return each->name.size() == name.size() && equalIgnoringCase(each->name, name);
    };
    const auto builtin = std::ranges::find_if(takersOfNames_, isCalled);
    if (builtin == takersOfNames_.end() || meantAt(tree[call.left].span)) return;
    Span argument = tree[tree[call.items][0]].span;
    if (const SymbolId named = meantAt(argument); named && index_[named].kind == Kind::Constant)
      argument = index_[named].value;
    const Span contents = contentsOf(argument);
    if (!contents) return;
    if ((*builtin)->names[0] == Resource::None) return addEvent(argument, (*builtin)->id == Builtin::WaitEvent);
    addText(contents, index_.find(Kind::Thing, game_.sources().text(contents)));
  }

  /// `Cook.state = "Busy"`.
  void linkComparison(const ast::File& tree, const ast::Expr& chain) {
    const ast::Expr& left = tree[chain.left];
    if (left.kind != ast::ExprKind::Member || tree[left.right].kind != ast::ExprKind::Name ||
        !equalIgnoringCase(tree[tree[left.right].text], "state") || meantAt(tree[left.right].span)) {
      return;
    }
    if (const Span contents = contentsOf(tree[tree[chain.links][0].operand].span))
      addText(contents, stateNamed(index_, game_.sources().text(contents)));
  }

  void linkTexts(const ast::File& tree) {
    for (const ast::Script& script : tree.scripts) {
      for (const ast::Trigger& trigger : script.triggers) {
        for (const ast::Name& object : trigger.objects) {
          const SymbolId thing = object && !meantAt(object.span) ? index_.find(Kind::Thing, tree[object]) : SymbolId();
          if (thing && index_[thing].name == tree[object]) index_.addUse({object.span, thing});
        }
        if (trigger.kind != ast::TriggerKind::Event) continue;
        for (const ast::Name& event : trigger.earlier) addEvent(event.span, true);
        addEvent(trigger.name.span, true);
      }
    }
    for (const ast::Rule& rule : tree.rules) addEvent(rule.event.span, false);
    for (const ast::Expr& expr : tree.exprs) {
      if (expr.kind == ast::ExprKind::Call) linkCall(tree, expr);
      if (expr.kind == ast::ExprKind::Chain && expr.links.count == 1) linkComparison(tree, expr);
    }
  }

  Snapshot& game_;
  Index& index_;
  const References& references_;
  std::vector<const BuiltinInfo*> takersOfNames_;  ///< Their first argument is the name of an event or a thing.
};

}  // namespace

void indexUses(Snapshot& game) { Linker(game).run(); }

// A message is matched in any letter case, and all else exactly.
SymbolId eventNamed(Index& index, std::string_view name) {
  const std::string exact = normalize(name);
  for (const SymbolId id : index.named(name)) {
    const Symbol& symbol = index[id];
    if (symbol.kind == Kind::Event ? symbol.span || symbol.name == exact
                                   : symbol.kind == Kind::Action && symbol.name == exact)
      return id;
  }
  return index.add({Kind::Event, exact});
}

SymbolId stateNamed(const Index& index, std::string_view name) {
  SymbolId found;
  for (const SymbolId id : index.named(name)) {
    if (index[id].kind != Kind::State || index[id].name != name) continue;
    if (found && index.familyOf(found) != index.familyOf(id)) return {};
    found = id;
  }
  return found;
}

}  // namespace fabula::assist
