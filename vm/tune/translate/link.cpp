#include <algorithm>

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

/// Whether only labels lie between a jump and its target.
bool jumpsToNext(const std::vector<Node>& code, std::size_t at) {
  for (std::size_t next = at + 1; next < code.size() && !isOperation(code[next]); ++next) {
    if (code[next].form == Node::Form::Label && code[next].a == code[at].a) return true;
  }
  return false;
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

  std::vector<Operation>& code = body->code;
  code.reserve(static_cast<std::size_t>(std::ranges::count_if(draft.code, isOperation)) + 1);
  std::vector<u32> places(draft.labelCount);
  u32 last = kNone;
  for (std::size_t at = 0; at < draft.code.size(); ++at) {
    Node& node = draft.code[at];
    if (node.form == Node::Form::Label) {
      places[node.a] = static_cast<u32>(code.size());
      last = kNone;
    }
    if (!isOperation(node) || (node.kind == Kind::Jump && jumpsToNext(draft.code, at))) continue;
    if (last != kNone) takeLast(node, last);
    if (has(node.kind, kLeavesReal)) {
      last = node.a;
    } else if (!has(node.kind, kGives) || has(node.kind, kAssisted) || node.a == last) {
      last = kNone;
    }
    code.push_back(operationOf(node));
    if (node.exit != kNone) code.back().exit = &body->exits[node.exit];
  }
  code.emplace_back();  // Never runs, but is looked at as what follows the last.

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
