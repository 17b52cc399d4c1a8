// Enters what the trees declare into the index, with the types that the checker found.

#include "cli/assist/snapshot.hpp"
#include "compiler/source/names.hpp"

namespace fabula::assist {
namespace {

class Declarer {
 public:
  explicit Declarer(Snapshot& game) : game_(game), index_(game.index), program_(game.analysis.program) {}

  void run() {
    // Few games declare more names than they use.
    const std::size_t uses = game_.analysis.references.value().size();
    index_.reserve(uses, uses);
    for (const ast::File& tree : game_.analysis.trees) {
      file_ = &tree;
      declareCode();
      declareStory();
      declareEconomy();
    }
    index_.orderContainers();
    typeVariables();
    typeRoutines();
    typeMembers();
  }

 private:
  SymbolId add(Kind kind, std::string_view name, Span span, Span whole, SymbolId parent = {}) {
    const SymbolId id = index_.add({kind, std::string(name), span, whole, parent});
    if (span.begin < span.end) index_.addUse({.span = span, .symbol = id, .declares = true});
    return id;
  }

  /// None for a name that couldn't be read.
  SymbolId add(Kind kind, const ast::Name& name, Span whole = {}, SymbolId parent = {}) {
    if (!name || (*file_)[name].empty()) return {};
    const bool covers = whole && whole.begin <= name.span.begin && name.span.end <= whole.end;
    return add(kind, (*file_)[name], name.span, covers ? whole : name.span, parent);
  }

  void add(Kind kind, const std::vector<ast::Variable>& variables, SymbolId parent) {
    for (const ast::Variable& variable : variables) {
      const bool constant = variable.constant && kind != Kind::Parameter;
      const SymbolId id = add(constant ? Kind::Constant : kind, variable.name, {}, parent);
      if (id && variable.value) index_.edit(id).value = (*file_)[variable.value].span;
    }
  }

  void add(const std::vector<ast::Routine>& routines, SymbolId parent) {
    using enum ast::RoutineKind;
    for (const ast::Routine& routine : routines) {
      const std::string_view name = (*file_)[routine.name];
      SymbolId id;
      if (routine.kind == Operator) {
        id = index_.add({Kind::Function, "operator " + std::string(name), routine.name.span, routine.span, parent});
      } else if ((routine.kind == Event || routine.kind == Gateway) && name.size() > 2 &&
                 equalIgnoringCase(name.substr(0, 2), "on")) {
        id = index_.add({Kind::Event, std::string(name.substr(2)), routine.name.span, routine.span, parent});
        index_.addUse({.span = routine.name.span, .symbol = id, .declares = true, .prefix = 2});
      } else {
        const Kind kind = routine.kind == Action ? Kind::Action : parent ? Kind::Method : Kind::Function;
        id = add(routine.kind == Message ? Kind::Event : kind, routine.name, routine.span, parent);
      }
      if (id) add(Kind::Parameter, routine.parameters, id);
    }
  }

  /// What a section declares outside any block is a variable of its state.
  void addVariablesOf(ast::StmtId section, SymbolId state) {
    if (!section) return;
    for (const ast::StmtId child : (*file_)[(*file_)[section].children]) {
      if ((*file_)[child].kind == ast::StmtKind::Declare) add(Kind::Field, {(*file_)[(*file_)[child].local]}, state);
    }
  }

  void declareCode() {
    add(Kind::Variable, file_->globals, {});
    add(file_->routines, {});
    for (const ast::Class& each : file_->classes) {
      const SymbolId owner = each.implicit
                                 ? add(Kind::Class, (*file_)[each.name], each.name.span, each.name.span.to(each.span))
                                 : add(Kind::Class, each.name, each.span);
      if (!owner) continue;
      add(Kind::Field, each.variables, owner);
      add(each.routines, owner);
      for (const ast::State& state : each.states) {
        const SymbolId id = add(Kind::State, state.name, state.span, owner);
        if (!id) continue;
        add(Kind::Field, state.variables, id);
        add(state.routines, id);
        for (const ast::StmtId section : {state.init, state.loop, state.exit}) addVariablesOf(section, id);
      }
    }
    for (const ast::Enum& each : file_->enums) {
      const SymbolId id =
          add(Kind::Enum, each.name, each.values.empty() ? Span() : each.name.span.to(each.values.back().span));
      for (const ast::Name& member : id ? each.values : std::vector<ast::Name>()) add(Kind::EnumMember, member, {}, id);
    }
    for (const ast::Alias& alias : file_->aliases) add(Kind::Alias, alias.name);
    for (const ast::Record& record : file_->records) {
      const SymbolId id =
          add(file_->language == Language::Rea ? Kind::ReaType : Kind::Record, record.name, record.span);
      if (id) add(Kind::Field, record.fields, id);
    }
  }

  void describe(SymbolId id, const ast::Name& description, TypeId type) {
    if (!id) return;
    index_.edit(id).type = type;
    if (description) index_.edit(id).value = description.span;
  }

  void declareStory() {
    for (const ast::Name& verb : file_->verbs) add(Kind::Verb, verb);
    for (const ast::Item& item : file_->items) describe(add(Kind::Thing, item.name), item.description, kThing);
    for (const ast::Room& room : file_->rooms) {
      const SymbolId id = add(Kind::Room, room.name, room.span);
      describe(id, room.description, kRoom);
      for (const ast::Thing& thing : room.things)
        describe(add(Kind::Thing, thing.name, thing.span, id), thing.description, kThing);
    }
    for (const ast::Script& script : file_->scripts) {
      if (const SymbolId id = add(Kind::Script, script.name, script.span)) add(Kind::Parameter, script.parameters, id);
    }
    for (const ast::Goal& goal : file_->endings) add(Kind::Ending, goal.name, goal.span);
    for (const ast::Goal& goal : file_->nevers) add(Kind::Ending, goal.name, goal.span);
  }

  void declareEconomy() {
    for (const ast::Action& action : file_->actions) add(Kind::ReaAction, action.name, action.span);
    for (const ast::Instance& entity : file_->world) add(Kind::ReaEntity, entity.name, entity.span);
  }

  /// What no tree declares, such as a loop's variable or a table of the manifest, is added as this kind.
  Symbol* at(Span name, std::optional<Kind> otherwise = {}) {
    if (!name) return nullptr;
    SymbolId id = index_.declaredAt(name);
    if (!id && otherwise && name.begin < name.end) {
      const bool local = otherwise == Kind::Local;
      id = add(*otherwise, normalize(game_.sources().text(name)), name, local ? Span() : name,
               local ? index_.around(name.file, name.begin) : SymbolId());
    }
    return id ? &index_.edit(id) : nullptr;
  }

  bool isInManifest(Span span) const { return span && game_.treeOf(span.file) == nullptr; }

  void typeVariables() {
    const Module& module = program_.module;
    for (const GlobalId id : module.globals.ids()) {
      const Span name = program_.globals[id].name;
      if (Symbol* symbol = at(name, isInManifest(name) ? std::optional(Kind::Constant) : std::nullopt))
        symbol->type = module.globals[id].type;
    }
    for (const ClassId id : program_.fields.ids()) {
      for (std::size_t field = 0; field < program_.fields[id].size(); ++field) {
        if (Symbol* symbol = at(program_.fields[id][field].name))
          symbol->type = module.classes[id].variables[field].type;
      }
    }
    for (const FunctionId id : program_.bodies.ids()) {
      const ir::Body& body = program_.bodies[id];
      for (const ir::Local& local : body.locals) {
        const Span name = body.span(local.extent);
        // The checker's own locals have the place of something else.
        if (!name || !equalIgnoringCase(game_.sources().text(name), local.name)) continue;
        Symbol* symbol = at(name, Kind::Local);
        if (symbol == nullptr) continue;
        symbol->type = local.type;
        symbol->function = id;
      }
    }
  }

  void typeRoutines() {
    const Module& module = program_.module;
    for (const FunctionId id : module.functions.ids()) {
      const Span name = program_.functions[id].name;
      Symbol* symbol = at(name, isInManifest(name) ? std::optional(Kind::Function) : std::nullopt);
      if (symbol == nullptr || (symbol->kind != Kind::Function && symbol->kind != Kind::Method)) continue;
      const Function& function = module.functions[id];
      symbol->function = id;
      symbol->type = function.result;
      // A body that can't be read has no locals.
      for (std::size_t at = 0, self = function.owner ? 1 : 0;
           at < symbol->children.size() && at + self < function.parameters.size(); ++at) {
        Symbol& child = index_.edit(symbol->children[at]);
        if (child.kind == Kind::Parameter) child.type = function.parameters[at + self];
      }
    }
  }

  SymbolId declaredAt(Location location) const {
    return index_.declaredAt(program_.nameSpan(game_.sources(), location, ""));
  }

  void typeMembers() {
    const Module& module = program_.module;
    for (const TypeId id : module.types.ids()) {
      const Type& type = module.types[id];
      const SymbolId owner =
          type.kind == TypeKind::Entity && type.of != kNone ? declaredAt(module.classes[ClassId(type.of)].location)
          : type.kind == TypeKind::ReaEntity                ? declaredAt(module.reaTypes[ReaTypeId(type.of)].location)
                                                            : declaredAt(type.location);
      if (!owner || index_[owner].kind == Kind::Alias) continue;
      index_.ownersOfTypes[id.index] = owner;
      const std::vector<SymbolId>& children = index_[owner].children;
      for (std::size_t member = 0; member < std::min(type.members.size(), children.size()); ++member)
        index_.edit(children[member]).type = type.kind == TypeKind::Enum ? id : type.members[member].type;
    }
    for (const ReaType& type : module.reaTypes) {
      for (const ReaField& field : type.columns) {
        if (const SymbolId id = declaredAt(field.location)) index_.edit(id).type = field.type;
      }
    }
  }

  Snapshot& game_;
  Index& index_;
  const ir::Program& program_;
  const ast::File* file_ = nullptr;
};

}  // namespace

void indexDeclarations(Snapshot& game) { Declarer(game).run(); }

}  // namespace fabula::assist
