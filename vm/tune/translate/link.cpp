#include <algorithm>
#include <optional>

#include "vm/tune/run/context.hpp"
#include "vm/tune/translate/draft.hpp"

namespace fabula::tune {
namespace {

bool isOperation(const Node& node) { return node.form <= Node::Form::Optional; }

/// Lets the node take the real in the register `last` from the machine register that still holds it.
void takeLast(Node& node, u32 last) {
  const auto commuted = [&](Kind taking) {
    if (node.c == last) std::swap(node.b, node.c);
    if (node.b == last) node.kind = taking;
  };
  const auto ordered = [&](Kind left, Kind right) {
    node.kind = node.b == last ? left : node.c == last ? right : node.kind;
  };
  switch (node.kind) {
    case Kind::AddReal: return commuted(Kind::LastPlus);
    case Kind::MultiplyReal: return commuted(Kind::LastTimes);
    case Kind::SubtractReal: return ordered(Kind::LastMinus, Kind::MinusLast);
    case Kind::DivideReal: return ordered(Kind::LastOver, Kind::OverLast);
    case Kind::SubtractProduct: return ordered(Kind::LastMinusProduct, Kind::SubtractProduct);
    case Kind::AddProduct:
      if (node.k == last) node.k = std::exchange(node.c, last);
      return ordered(Kind::LastPlusProduct, Kind::PlusLastTimes);
    default: return;
  }
}

/// The one operation that does the work of two in a row, if there is one.
std::optional<Node> fused(Node first, const Node& second) {
  if (second.b != first.a) return std::nullopt;
  if (first.kind == Kind::Fields && second.kind == Kind::LoadAt) {
    first.kind = Kind::LoadField;
    first.k = second.k;
  } else if (first.kind == Kind::Fields && second.kind == Kind::StoreAt) {
    return Node{.kind = Kind::StoreField, .a = first.a, .b = first.b, .c = second.c, .k = second.k, .exit = first.exit};
  } else {
    return std::nullopt;
  }
  first.c = std::exchange(first.a, second.a);
  return first;
}

void fuse(std::vector<Node>& code) {
  Node* previous = nullptr;
  for (Node& node : code) {
    if (node.form == Node::Form::Label) previous = nullptr;
    if (!isOperation(node)) continue;
    if (const std::optional<Node> both = previous != nullptr ? fused(*previous, node) : std::nullopt) {
      node = *both;
      previous->form = Node::Form::Gap;
    }
    previous = &node;
  }
}

Operation operationOf(const Node& node) {
  return {.handler = handlerFor(node.kind),
          .kind = node.kind,
          .d = node.d,
          .a = node.a,
          .b = node.b,
          .c = node.c,
          .k = node.k};
}

}  // namespace

void link(Draft draft, bool counting, Routine& routine) {
  auto body = std::make_unique<Body>();
  body->sites = std::move(draft.sites);
  body->repairs.reserve(draft.repairs.size());
  for (const Node& node : draft.repairs) body->repairs.push_back(operationOf(node));
  body->exits.reserve(draft.exits.size());
  for (const Draft::Exit& exit : draft.exits) {
    body->exits.push_back({exit.site, exit.pc, exit.repairs == kNone ? nullptr : &body->repairs[exit.repairs]});
  }

  arrange(draft);
  fuse(draft.code);
  std::vector<Operation>& code = body->code;
  code.reserve(static_cast<std::size_t>(std::ranges::count_if(draft.code, isOperation)));
  std::vector<u32> places(draft.labelCount);
  u32 last = kNone;
  for (Node& node : draft.code) {
    if (node.form == Node::Form::Label) {
      places[node.a] = static_cast<u32>(code.size());
      last = kNone;
    }
    if (!isOperation(node)) continue;
    if (last != kNone) takeLast(node, last);
    if (has(node.kind, kLeavesReal)) {
      last = node.a;
    } else if (!has(node.kind, kGives) || has(node.kind, kAssisted) || node.a == last) {
      last = kNone;
    }
    code.push_back(operationOf(node));
    if (node.exit != kNone) code.back().exit = &body->exits[node.exit];
  }

  for (u32 at = 0; at < code.size(); ++at) {
    if (has(code[at].kind, kJumps)) code[at].a = (places[code[at].a] - at) * u32{sizeof(Operation)};
  }
  for (Operation& operation : code) operation.handler = counting ? countingHandler() : handlerFor(operation);
  body->entries.resize(draft.plainSize + 1);
  for (const Draft::Entry& entry : draft.entries) body->entries[entry.pc] = &code[places[entry.label]];
  routine.entries = body->entries.data();
  routine.start = code.data();
  routine.fresh = &code[places[draft.freshLabel]];
  routine.body = std::move(body);
}

}  // namespace fabula::tune
