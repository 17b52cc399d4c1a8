// REA's declarations: entity types with their fields, and the names of actions and of WORLD's entities.

#include "compiler/check/economy.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fabula::check {
namespace {

struct TypeWord {
  std::string_view name;
  TypeId type;
};

constexpr TypeWord kFieldTypes[] = {{"float32", kReal}, {"float", kReal},    {"real", kReal},    {"int", kInt},
                                    {"bool", kBool},    {"string", kString}, {"Vector2", kPoint}};
constexpr TypeWord kForeignFieldTypes[] = {{"double", kReal}, {"number", kReal},  {"float64", kReal}, {"integer", kInt},
                                           {"int32", kInt},   {"boolean", kBool}, {"point", kPoint},  {"vec2", kPoint}};

class RecordDeclaration {
 public:
  RecordDeclaration(Context& context, const ast::File& file, ReaTypeId id) : context_(context), file_(file), id_(id) {}

  void declare(const ast::Record& record) {
    if (record.broken) context_.brokenTypes.insert(context_.reaEntityType(id_).index);
    for (const ast::Variable& field : record.fields) {
      if (!field.name || !context_.declare(names_, {std::string(file_[field.name]), {}, field.name.span})) continue;
      if (const ReaActionId action = namedAction(file_[field.type])) {
        addAction(action, field);
      } else {
        addColumn(field);
      }
    }
  }

 private:
  ReaType& type() { return context_.edit().reaTypes[id_]; }

  static TypeId basicType(std::string_view name) {
    const auto* found = std::ranges::find(kFieldTypes, name, &TypeWord::name);
    return found == std::end(kFieldTypes) ? TypeId() : found->type;
  }

  ReaActionId namedAction(const ast::TypeRef& written) const {
    if (written.kind != ast::TypeKind::Named) return {};
    const bool known = static_cast<bool>(context_.find(Space::ReaAction, file_[written.name]));
    return known ? ReaActionId(context_.resolve(Space::ReaAction, file_, written.name)) : ReaActionId();
  }

  void addAction(ReaActionId action, const ast::Variable& field) {
    const auto [first, fresh] = actions_.try_emplace(action, field.name.span);
    if (fresh) return type().actions.push_back(action);
    context_
        .report(Code::DuplicateAction, field.name.span.to(file_[field.type].span),
                fmt::format("{} names the action {} twice; it runs once", quoted(type().name),
                            quoted(file_[file_[field.type].name])))
        .note(first->second, "it is first named here")
        .suggest("remove one of the two fields");
  }

  void addColumn(const ast::Variable& field) {
    const TypeId resolved = resolve(field.type);
    type().columns.push_back({std::string(file_[field.name]), resolved, slots_, context_.locate(field.name.span)});
    slots_ += slotCount(context_.module().types, resolved);
  }

  TypeId resolve(ast::TypeId id) {
    const ast::TypeRef& written = file_[id];
    switch (written.kind) {
      case ast::TypeKind::Array: return context_.arrayOf(resolve(written.element));
      case ast::TypeKind::Ref: return reference(written);
      case ast::TypeKind::Named: return named(written);
      default: return kError;
    }
  }

  TypeId reference(const ast::TypeRef& written) {
    const std::string_view name = file_[written.name];
    if (!basicType(name) || context_.find(Space::ReaType, name)) {
      return context_.reaEntityType(ReaTypeId(context_.resolve(Space::ReaType, file_, written.name)));
    }
    context_
        .report(Code::TypeMismatch, written.span,
                fmt::format("'Ref' needs an entity type, which {} isn't", quoted(name)))
        .suggest("leave 'Ref' out")
        .replace(written.span, std::string(name));
    return kError;
  }

  TypeId named(const ast::TypeRef& written) {
    const std::string_view name = file_[written.name];
    const Span span = written.name.span;
    if (const TypeId basic = basicType(name)) return basic;
    if (context_.find(Space::ReaType, name)) {
      context_
          .report(Code::TypeMismatch, span,
                  fmt::format("a field can't hold a whole {}, only a reference to one", quoted(name)))
          .didYouMean(fmt::format("Ref {}", name));
    } else if (namedAction(written)) {
      context_.report(Code::TypeMismatch, span, fmt::format("a list can't hold the action {}", quoted(name)))
          .suggest("give each action a field of its own");
    } else {
      reportUnknown(name, span);
    }
    return kError;
  }

  void reportUnknown(std::string_view name, Span span) {
    Diagnostic& diagnostic = context_.reportUnknown(
        name, span, fmt::format("there is no type or action called {}", quoted(name)), [&](NearestName& nearest) {
          for (const TypeWord& word : kFieldTypes) nearest.consider(word.name);
          context_.showNames(Space::ReaAction, {}, nearest);
        });
    for (const TypeWord& word : kForeignFieldTypes) {
      if (equalIgnoringCase(word.name, name))
        diagnostic.didYouMean(typeName(context_.module(), word.type, Language::Rea));
    }
    if (diagnostic.suggestion.empty()) {
      diagnostic.suggest("a field is a real, int, bool, string, Vector2, 'Ref Type', 'List Type' or an action");
    }
  }

  Context& context_;
  const ast::File& file_;
  ReaTypeId id_;
  NameTable names_;
  std::map<ReaActionId, Span> actions_;
  u32 slots_ = 0;
};

void declareNames(Context& context, const ast::File& file) {
  Module& module = context.edit();
  for (const ast::Record& record : file.records) {
    if (!context.declare(Space::ReaType, file, record.name, static_cast<u32>(module.reaTypes.size()))) continue;
    // A snippet can't add a type, and may name any entity.
    context.reaEntityType(module.reaTypes.add({std::string(file[record.name]), context.locate(record.name.span)}));
  }
  for (const ast::Action& action : file.actions) {
    if (!context.declare(Space::ReaAction, file, action.name, static_cast<u32>(module.reaActions.size()))) continue;
    module.reaActions.add({std::string(file[action.name]), context.locate(action.name.span)});
  }
}

void declareContents(Context& context, const ast::File& file) {
  for (const ast::Record& record : file.records) {
    const NameTable::Match match = context.find(Space::ReaType, file[record.name]);
    if (isFirstDeclaration(context, Space::ReaType, file, record.name)) {
      RecordDeclaration(context, file, ReaTypeId(match->index)).declare(record);
    } else if (match) {
      context.brokenTypes.insert(context.reaEntityType(ReaTypeId(match->index)).index);
    }
  }
  for (const ast::Instance& entity : file.world) {
    const NameTable::Match type = context.find(Space::ReaType, file[entity.type]);
    context.declare(Space::ReaEntity, file, entity.name, type ? type->index : kNone);
  }
}

}  // namespace

const ReaField* findField(const Module& module, ReaTypeId type, std::string_view name) {
  if (!type) return nullptr;
  const std::vector<ReaField>& fields = module.reaTypes[type].columns;
  const auto found = std::ranges::find(fields, name, &ReaField::name);
  return found == fields.end() ? nullptr : &*found;
}

const ReaField* resolveField(Context& context, ReaTypeId type, const ast::File& file, ast::Name name,
                             std::string_view hint) {
  const ReaField* field = findField(context.module(), type, file[name]);
  if (field != nullptr) context.refer(name.span, *field);
  if (field != nullptr || !type || context.brokenTypes.contains(context.reaEntityType(type).index)) return field;
  const ReaType& record = context.module().reaTypes[type];
  Diagnostic& diagnostic = context.reportUnknown(
      file[name], name.span, fmt::format("{} has no field called {}", quoted(record.name), quoted(file[name])),
      [&](NearestName& nearest) {
        for (const ReaField& other : record.columns) nearest.consider(other.name);
      });
  if (diagnostic.suggestion.empty() && !hint.empty()) diagnostic.suggest(std::string(hint));
  return nullptr;
}

bool isFirstDeclaration(const Context& context, Space space, const ast::File& file, ast::Name name) {
  const NameTable::Match match = context.find(space, file[name]);
  return name && match && match.entry->span == name.span;
}

void declareEconomy(Context& context) {
  for (const auto pass : {declareNames, declareContents}) {
    for (const ast::File& file : context.files()) {
      if (dialectOf(file.language).hasRules) pass(context, file);
    }
  }
}

}  // namespace fabula::check
