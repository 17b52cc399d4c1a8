// The out-of-line work of the library's operations on arrays and dictionaries.

#include "vm/events/collections.hpp"
#include "vm/tune/run/assists.hpp"

namespace fabula::tune {
namespace {

const dictionary::Shape& shapeIn(const Operation& op) {
  return *reinterpret_cast<const dictionary::Shape*>(static_cast<std::uintptr_t>(op.k));
}

/// Past the limit on steps, it is for the plain interpreter to fail.
bool changeAt(Context& context, Slot* address, auto change) {
  if (context.cursor.fuel < 0 || mayCostACopy(*context.heap, *address)) return false;
  const Metered metered(context);
  change(lasting(context, address));
  return true;
}

}  // namespace

FABULA_ASSIST(Insert) {
  return changeAt(context, addressIn(r[op.b]) + op.a, [&](SlotAt holder) {
    insertElement(*context.runtime, holder, TypeId(op.k), asInt(r[op.c]), r + op.c + 1);
    context.heap->retainAll(r + op.c + 1, context.heap->types()[TypeId(op.k)].slots);
  });
}

FABULA_ASSIST(Delete) {
  return changeAt(context, addressIn(r[op.b]) + op.a,
                  [&](SlotAt holder) { deleteElements(*context.runtime, holder, asInt(r[op.c]), asInt(r[op.c + 1])); });
}

FABULA_ASSIST(Extend) {
  Slot* const address = addressIn(r[op.b]) + op.a;
  return *address != r[op.c] && changeAt(context, address, [&](SlotAt holder) {
    extendArray(*context.runtime, holder, TypeId(op.k), r[op.c]);
  });
}

FABULA_ASSIST(Slice) {
  if (context.cursor.fuel < 0) return false;
  const Metered metered(context);
  return replace(*context.heap, r[op.a],
                 sliceOf(*context.runtime, r[op.b], TypeId(op.k), asInt(r[op.c]), asInt(r[op.c + 1])));
}

FABULA_ASSIST(Remove) {
  return changeAt(context, addressIn(r[op.b]) + op.a,
                  [&](SlotAt holder) { removeKey(*context.runtime, holder, shapeIn(op), r + op.c); });
}

FABULA_ASSIST(Enter) {
  const dictionary::Shape& shape = *context.runtime->program.dictionaries[TypeId(static_cast<u32>(op.k))];
  Slot* const address = addressIn(r[op.b]) + (op.k >> 32);
  const u32 position =
      context.header(*address).count == 1 ? dictionary::find(*context.heap, *address, shape, r + op.c) : kNone;
  if (position == kNone)
    return changeAt(context, address,
                    [&](SlotAt holder) { r[op.a] = enterKey(*context.runtime, holder, shape, r + op.c); });
  spend(context, keySteps(*context.heap, shape, r + op.c));
  r[op.a] = position;
  return true;
}

FABULA_ASSIST(Find) {
  const u32 position = dictionary::find(*context.heap, r[op.b], shapeIn(op), r + op.c);
  if (position == kNone && op.d != 0) return false;
  spend(context, keySteps(*context.heap, shapeIn(op), r + op.c));
  r[op.a] = position == kNone ? intSlot(-1) : position;
  return true;
}

FABULA_ASSIST(KeyAt) {
  Heap& heap = *context.heap;
  const dictionary::Shape& shape = shapeIn(op);
  if (r[op.c] >= dictionary::length(heap, r[op.b])) return false;
  const u32 position = dictionary::positionAt(heap, r[op.b], shape, static_cast<u32>(r[op.c]));
  const Slot* key = dictionary::entryAt(heap, r[op.b], shape, position) + dictionary::Shape::kKeySlot;
  for (std::size_t at = 0; at < shape.key.size(); ++at)
    context.results[at] = shape.key[at] == kString ? heap.retain(key[at]) : key[at];
  return true;
}

}  // namespace fabula::tune
