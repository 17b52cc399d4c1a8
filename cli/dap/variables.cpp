#include "cli/dap/variables.hpp"

#include <fmt/core.h>

namespace fabula::cli {

std::size_t Variables::add(Scope scope) {
  scopes_.push_back(std::move(scope));
  return scopes_.size();
}

const Variables::Scope& Variables::scope(std::size_t number) const {
  if (number - 1 >= scopes_.size()) throw DebugError("these variables are no longer current");
  return scopes_[number - 1];
}

Variables::Row Variables::rowOf(const Session& session, debug::Named named, std::string expression,
                                const std::optional<debug::Call>& call) {
  const Module& module = session.module();
  const Language language = call && call->function ? module.functions[call->function].language : Language::Carl;
  const TypeKind kind = module.types[named.type].kind;
  Row row{named.name, clipped(shown(named.value), ""),
          named.type == kVoid ? "" : typeName(module, named.type, language), expression};
  const bool entity =
      named.value.kind == Value::Kind::Name && (kind == TypeKind::Entity || kind == TypeKind::ReaEntity);
  if (!entity && named.value.items.empty()) return row;
  named.name = std::move(expression);
  row.children = add({Scope::Kind::Value, call, std::move(named)});
  return row;
}

std::vector<Variables::Row> Variables::rows(Session& session, std::size_t number) {
  constexpr std::size_t kMostItems = 10'000;
  const Scope parent = scope(number);
  const Value& value = parent.named.value;
  const Type& type = session.module().types[parent.named.type ? parent.named.type : kVoid];
  std::vector<debug::Named> children;
  if (parent.kind == Scope::Kind::Locals) {
    children = session.locals(*parent.call);
  } else if (parent.kind == Scope::Kind::Globals) {
    children = session.inspector().globals();
  } else if (value.kind == Value::Kind::Name) {
    children = session.inspector().fieldsOf(parent.named.type, intSlot(value.integer));
  }
  for (std::size_t at = 0; at < std::min(value.items.size(), kMostItems); ++at) {
    const TypeId inner = type.kind == TypeKind::Record  ? type.members[at].type
                         : type.kind == TypeKind::Array ? TypeId(type.of)
                                                        : kVoid;
    children.push_back({value.keys.empty() ? fmt::format("[{}]", at) : value.keys[at], value.items[at], inner});
  }
  std::vector<Row> found;
  for (debug::Named& child : children) {
    const std::string& above = parent.named.name;
    std::string expression = above.empty() ? child.name : above + (child.name[0] == '[' ? "" : ".") + child.name;
    found.push_back(rowOf(session, std::move(child), std::move(expression), parent.call));
  }
  return found;
}

}  // namespace fabula::cli
