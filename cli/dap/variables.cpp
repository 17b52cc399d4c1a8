#include "cli/dap/variables.hpp"

#include <fmt/core.h>

#include <charconv>

#include "cli/console/output.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

/// A longer text unfolds into pieces of so many characters, which just fit a row with their quotes.
constexpr std::size_t kPiece = 200;

bool isEntity(const Module& module, const debug::Named& named) {
  const TypeKind kind = module.types[named.type].kind;
  return named.value.kind == Value::Kind::Name && (kind == TypeKind::Entity || kind == TypeKind::ReaEntity);
}

std::size_t countItems(const Value& value) {
  return value.items.size() / (value.kind == Value::Kind::Dictionary ? 2 : 1);
}

std::vector<debug::Named> piecesOf(std::string_view text) {
  std::vector<debug::Named> pieces;
  for (std::size_t first = 0; !text.empty(); first += kPiece) {
    const std::string_view piece = text.substr(0, codePointOffset(text, kPiece));
    pieces.push_back({fmt::format("[{}..{}]", first, first + countCodePoints(piece) - 1),
                      Value::ofString(std::string(piece)), kVoid});
    text.remove_prefix(piece.size());
  }
  return pieces;
}

std::string summaryOf(const Value& value) {
  if (value.kind != Value::Kind::String) return clipped(shown(value), "…");
  const std::size_t end = codePointOffset(value.text, kPiece);
  return jsonString(std::string_view(value.text).substr(0, end)) + (end < value.text.size() ? "…" : "");
}

}  // namespace

void Variables::clear() {
  first_ += static_cast<u32>(scopes_.size());
  scopes_.clear();
}

u32 Variables::add(Scope scope) {
  scopes_.push_back(std::move(scope));
  return first_ + static_cast<u32>(scopes_.size()) - 1;
}

std::size_t Variables::countIndexed(const Value& value) {
  if (value.kind != Value::Kind::String) return value.keys.empty() ? countItems(value) : 0;
  const std::size_t length = countCodePoints(value.text);
  return length > kPiece ? (length + kPiece - 1) / kPiece : 0;
}

std::size_t Variables::countChildren(const Scope& scope) {
  return scope.members.size() + countItems(scope.named.value);
}

debug::Named Variables::childOf(const Module& module, const Scope& scope, std::size_t index) {
  if (index >= countChildren(scope)) return {"", {}, kVoid};
  if (!scope.members.empty()) return scope.members[index];
  const Value& value = scope.named.value;
  const Type& type = module.types[scope.named.type];
  if (type.kind == TypeKind::Dictionary) {
    return {'[' + shown(value.items[2 * index]) + ']', value.items[2 * index + 1],
            valueOfDictionary(module.types, scope.named.type)};
  }
  const TypeId inner = type.kind == TypeKind::Record  ? type.members[index].type
                       : type.kind == TypeKind::Array ? TypeId(type.of)
                                                      : kVoid;
  return {value.keys.empty() ? fmt::format("[{}]", index) : value.keys[index], value.items[index], inner};
}

Variables::Scope& Variables::read(Session& session, u32 number) {
  if (number - first_ >= scopes_.size()) throw DebugError("these variables are no longer current");
  Scope& scope = scopes_[number - first_];
  if (scope.version == version_) return scope;
  scope.members.clear();
  switch (scope.kind) {
    case Scope::Kind::Locals: scope.members = session.locals(scope.frame.value()); break;
    case Scope::Kind::Globals: scope.members = session.inspector().globals(); break;
    case Scope::Kind::Result:
      scope.named = session.inspect(scope.expression, scope.frame ? &*scope.frame : nullptr);
      break;
    case Scope::Kind::Child: scope.named = childOf(session.module(), read(session, scope.parent), scope.index);
  }
  const Value& value = scope.named.value;
  if (value.kind == Value::Kind::Name)
    scope.members = session.inspector().fieldsOf(scope.named.type, intSlot(value.integer));
  if (value.kind == Value::Kind::String) scope.members = piecesOf(value.text);
  scope.version = version_;
  return scope;
}

Variables::Row Variables::rowOf(const Module& module, const debug::Named& named, Frame frame, std::string expression) {
  const Language language = frame && frame->function ? module.functions[frame->function].language : Language::Carl;
  const bool unfolds = isEntity(module, named) || !named.value.items.empty() || countIndexed(named.value) > 0;
  return {.name = named.name,
          .value = summaryOf(named.value),
          .type = named.type == kVoid ? "" : typeName(module, named.type, language),
          .expression = std::move(expression),
          .frame = std::move(frame),
          .children = unfolds ? 1U : 0U,
          .indexed = countIndexed(named.value)};
}

Variables::Row Variables::evaluate(Session& session, const std::string& expression, const Frame& frame, bool whole) {
  const debug::Named named = session.inspect(expression, frame ? &*frame : nullptr);
  Row row = rowOf(session.module(), named, frame, expression);
  if (whole) row.value = shown(named.value);
  if (row.children != 0) row.children = add({Scope::Kind::Result, frame, expression});
  return row;
}

Variables::Row Variables::childRow(Session& session, u32 number, std::size_t index) {
  Scope& scope = read(session, number);
  const debug::Named child = childOf(session.module(), scope, index);
  std::string expression;
  if (scope.kind == Scope::Kind::Globals) {
    expression = std::string(kOutside) + child.name;
  } else if (scope.kind == Scope::Kind::Locals) {
    expression = scope.frame->function ? child.name : "";
  } else if (!scope.expression.empty() && scope.named.value.kind != Value::Kind::String) {
    expression = scope.expression + (child.name.starts_with('[') ? "" : ".") + child.name;
  }
  Row row = rowOf(session.module(), child, scope.frame, std::move(expression));
  if (row.children == 0) return row;
  u32& known = scope.unfolded[index];
  if (known == 0) known = add({Scope::Kind::Child, scope.frame, row.expression, number, index});
  row.children = known;
  return row;
}

std::vector<Variables::Row> Variables::rows(Session& session, u32 number, std::size_t start, std::size_t count) {
  const std::size_t all = countChildren(read(session, number));
  std::vector<Row> found;
  for (std::size_t at = start; at < all && (count == 0 || at - start < count); ++at)
    found.push_back(childRow(session, number, at));
  return found;
}

Variables::Row Variables::rowNamed(Session& session, u32 number, const std::string& name) {
  const Scope& scope = read(session, number);
  std::size_t end = countChildren(scope), index = 0;
  if (name.starts_with('[') && scope.named.value.kind == Value::Kind::List) {
    std::from_chars(name.data() + 1, name.data() + name.size(), index);
    end = index < end ? index + 1 : 0;
  }
  // The last of two namesakes is the one that the name reaches.
  while (end-- > index) {
    if (childOf(session.module(), scope, end).name == name) return childRow(session, number, end);
  }
  throw DebugError(fmt::format("there is no variable '{}' here", name));
}

}  // namespace fabula::cli
