// The types that are made of several others, and names that stand for types.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/context.hpp"

namespace fabula::check {

TypeId Context::internComposite(Type row) {
  std::vector<TypeId> parts = parametersOf(row);
  parts.emplace_back(row.of);
  if (std::ranges::count(parts, kError) != 0) return kError;
  if (const auto found = compositeTypes_.find({row.kind, parts}); found != compositeTypes_.end()) return found->second;
  if (isSnippet()) return kError;
  hasRoutineTypes_ |= row.kind == TypeKind::Routine;
  if (row.kind == TypeKind::Routine) row.slots = {TypeId(module_.types.size())};
  const TypeKind kind = row.kind;
  return compositeTypes_[{kind, std::move(parts)}] = edit().types.add(std::move(row));
}

void Context::indexComposite(TypeId id) {
  const Type& row = module_.types[id];
  std::vector<TypeId> parts = parametersOf(row);
  parts.emplace_back(row.of);
  compositeTypes_[{row.kind, std::move(parts)}] = id;
  hasRoutineTypes_ |= row.kind == TypeKind::Routine;
}

TypeId Context::routineType(const std::vector<TypeId>& parameters, TypeId result, std::string_view name) {
  Type row{.kind = TypeKind::Routine,
           .of = result.index,
           .name = name.empty() ? signatureName(module_, parameters, result) : std::string(name)};
  for (const TypeId parameter : parameters) row.members.push_back({"", parameter});
  return internComposite(std::move(row));
}

TypeId Context::dictionaryOf(TypeId key, TypeId value, Span keySpan) {
  if (recordsAreLaidOut_ && !checkKey(key, keySpan)) return kError;
  const TypeId entry = internComposite(entryType(key, value));
  if (entry == kError) return kError;
  arrayOf(key);
  if (recordsAreLaidOut_) {
    layOutEntry(entry);
  } else {
    unsettledEntries_.emplace_back(entry, keySpan);
  }
  return intern(TypeKind::Dictionary, entry.index);
}

bool Context::checkKey(TypeId key, Span span) {
  const std::function<bool(TypeId)> fits = [&](TypeId id) {
    const Type& type = module_.types[id];
    if (type.kind == TypeKind::Record) return std::ranges::all_of(type.members, fits, &Member::type);
    return id == kPoint || id == kError || (id != kReal && canBeInKey(type.kind));
  };
  if (fits(key)) return true;
  report(Code::TypeMismatch, span, fmt::format("{} can't be a dictionary's key", describe(key, Language::Scriptarin)))
      .suggest("a key is an integer, string, boolean, enum, point, entity, thing or room, or a record of these");
  return false;
}

void Context::layOutEntry(TypeId entry) {
  if (!module_.types[entry].slots.empty()) return;
  edit().types[entry].slots = slotTypes(module_, parametersOf(module_.types[entry]));
}

void Context::settleDictionaries() {
  recordsAreLaidOut_ = true;
  for (const auto& [entry, span] : unsettledEntries_) {
    checkKey(keyOfEntry(module_.types[entry]), span);
    layOutEntry(entry);
  }
}

TypeId Context::aliasType(u32 index) {
  Alias& alias = aliases[index];
  if (alias.type) return alias.type;
  const ast::File& file = *alias.file;
  const ast::Alias& syntax = *alias.syntax;
  if (alias.open || aliasDepth_ == kMaxNesting) {
    report(alias.open ? Code::TypeMismatch : Code::Limit, syntax.name.span,
           alias.open ? fmt::format("the type {} is made of itself", quoted(file[syntax.name]))
                      : fmt::format("types name one another more than {} deep", kMaxNesting))
        .suggest(alias.open ? "only a record can hold its own kind, in an array or a dictionary" : "");
    return alias.type = kError;
  }
  alias.open = true;
  ++aliasDepth_;
  TypeId type = syntax.broken ? kError : syntax.type ? resolveType(file, syntax.type, alias.owner) : kVoid;
  if (syntax.routine && !syntax.broken) {
    std::vector<TypeId> parameters;
    for (const ast::Variable& parameter : syntax.parameters) {
      const TypeId given =
          parameter.broken || !parameter.type ? kError : resolveType(file, parameter.type, alias.owner);
      parameters.push_back(parameter.byReference ? referenceTo(given) : given);
    }
    type = routineType(parameters, type, file[syntax.name]);
  }
  --aliasDepth_;
  return alias.type = type;
}

}  // namespace fabula::check
