#include <fmt/core.h>

#include "compiler/check/context.hpp"

namespace fabula::check {
namespace {

struct BasicType {
  std::string_view name;
  TypeId type;
  bool carl;
  bool scriptarin;
};

constexpr BasicType kBasicTypes[] = {
    {"int", kInt, true, false},      {"integer", kInt, false, true}, {"real", kReal, true, true},
    {"float", kReal, false, true},   {"bool", kBool, true, false},   {"boolean", kBool, false, true},
    {"string", kString, true, true}, {"point", kPoint, true, true},  {"entity", kEntity, false, true},
    {"thing", kThing, false, true},  {"room", kRoom, false, true},   {"direction", kDirection, false, true}};

/// What other languages call them.
constexpr std::pair<std::string_view, TypeId> kForeignTypes[] = {
    {"double", kReal}, {"number", kReal}, {"single", kReal}, {"float32", kReal},  {"long", kInt},   {"cardinal", kInt},
    {"byte", kInt},    {"str", kString},  {"text", kString}, {"vector2", kPoint}, {"vec2", kPoint}, {"char", kString}};

TypeId meantType(std::string_view name) {
  for (const BasicType& basic : kBasicTypes) {
    if (equalIgnoringCase(basic.name, name) && basic.type <= kPoint) return basic.type;
  }
  for (const auto& [foreign, type] : kForeignTypes) {
    if (equalIgnoringCase(foreign, name)) return type;
  }
  return {};
}

}  // namespace

TypeId Context::intern(TypeKind kind, u32 of) {
  const u64 key = u64{of} << 8 | static_cast<u8>(kind);
  if (const auto found = derivedTypes_.find(key); found != derivedTypes_.end()) return found->second;
  if (isSnippet()) return kError;
  const TypeId id = edit().types.add({.kind = kind, .of = of, .slots = {TypeId(module_.types.size())}});
  derivedTypes_.emplace(key, id);
  return id;
}

TypeId Context::arrayOf(TypeId element) { return element == kError ? kError : intern(TypeKind::Array, element.index); }
TypeId Context::referenceTo(TypeId type) { return type == kError ? kError : intern(TypeKind::Reference, type.index); }
TypeId Context::entityType(ClassId id) { return intern(TypeKind::Entity, id.index); }
TypeId Context::reaEntityType(ReaTypeId id) { return id ? intern(TypeKind::ReaEntity, id.index) : kError; }

TypeId Context::findType(std::string_view name, Viewpoint from, ClassId within, Span use) {
  const auto meaning = [&](NameTable::Match match, TypeId type) {
    refer(use, match.entry->span);
    return type ? type : aliasType(match->ordinal);
  };
  for (; within; within = module_.classes[within].parent) {
    if (const auto match = classNames_[within].types.find(name, true)) return meaning(match, TypeId(match->index));
  }
  const auto type = find(Space::Type, name, from);
  const auto row = find(Space::Class, name, from);
  const auto rank = [&](NameTable::Match match) {
    return !match ? 0 : 1 + (match.entry->name == name) + 2 * !match.entry->library;
  };
  // Where `Point` or `Room` is a class too, the lower-case word stays the built-in type.
  for (const BasicType& basic : kBasicTypes) {
    if (!basic.scriptarin || !equalIgnoringCase(basic.name, name)) continue;
    const int best = std::max(rank(type), rank(row));
    if (best == 0 || (best % 2 == 1 && basic.name == name && basic.type <= kPoint)) return basic.type;
  }
  if (type && rank(type) >= rank(row)) return type.entry->disputed ? kError : meaning(type, TypeId(type->index));
  if (row) return row.entry->disputed ? kError : meaning(row, entityType(ClassId(row->index)));
  const auto unit = find(Space::ReaType, name, from);
  return unit ? meaning(unit, reaEntityType(ReaTypeId(unit->index))) : TypeId();
}

TypeId Context::resolveType(const ast::File& file, ast::TypeId id, ClassId within) {
  const ast::TypeRef& written = file[id];
  if (written.kind == ast::TypeKind::Array) return arrayOf(resolveType(file, written.element, within));
  if (written.kind == ast::TypeKind::Dictionary) {
    const TypeId key = resolveType(file, written.key, within);
    return dictionaryOf(key, resolveType(file, written.element, within), file[written.key].span);
  }
  if (written.kind != ast::TypeKind::Named) return kError;
  const std::string_view name = file[written.name];
  const bool basicOnly = !dialectOf(file.language).namesWorld;
  for (const BasicType& basic : kBasicTypes) {
    if (basicOnly && basic.carl && basic.name == name) return basic.type;
  }
  if (const TypeId type = basicOnly ? TypeId() : findType(name, viewpoint(file), within, written.name.span))
    return type;

  Diagnostic& diagnostic = reportUnknown(
      name, written.name.span, fmt::format("there is no type called {}", quoted(name)), [&](NearestName& nearest) {
        for (const BasicType& basic : kBasicTypes) {
          if (basicOnly ? basic.carl : basic.scriptarin) nearest.consider(basic.name);
        }
        if (basicOnly) return;
        showNames(Space::Type, viewpoint(file), nearest);
        showNames(Space::Class, viewpoint(file), nearest);
        showNames(Space::ReaType, viewpoint(file), nearest);
      });
  if (const TypeId meant = meantType(name)) diagnostic.didYouMean(typeName(module_, meant, file.language));
  if (basicOnly && diagnostic.suggestion.empty()) diagnostic.suggest("CARL has int, real, bool, string and point");
  return kError;
}

std::string Context::describe(TypeId type, Language language) const {
  if (dialectOf(language).countsInReals && type == kReal) return "a number";
  if (dialectOf(language).countsInReals && type == kInt) return "a whole number";
  const std::string name = typeName(module_, type, language);
  if (type == kVoid || type == kNothing || name.empty()) return name;
  return (std::string_view("aeiouAEIO").find(name.front()) == std::string_view::npos ? "a " : "an ") + name;
}

}  // namespace fabula::check
