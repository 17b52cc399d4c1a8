#include "vm/tune/translate/translator.hpp"

namespace fabula::tune {

void Translator::collection(const Instruction& in) {
  if (hasTrait(in.op, kChangesPlace)) return changeCollection(in);
  if (in.op == Op::Find || in.op == Op::Lookup) return findKey(in);
  if (in.op != Op::KeyAt && in.op != Op::Slice) return leaveToPlain();
  const std::vector<u32> listed = registers(in.c);
  if (listed.size() > kMaxResultSlots || !hasRoomFor(listed.size())) return leaveToPlain();
  if (in.op == Op::Slice) {
    beforeWrite(reg(in.a));
    const u32 bounds = sideBySide(listed);
    overwrite({Kind::Slice, reg(in.a), operand(reg(in.b)), bounds, module_.types[function().registers[in.b]].of});
    return changed(kArena);
  }
  for (const u32 result : listed) beforeWrite(result);
  emit({Kind::KeyAt, 0, operand(reg(in.a)), operand(reg(in.b)), shapeOf(function().registers[in.a])});
  takeResults(listed);
}

void Translator::findKey(const Instruction& in) {
  const std::vector<u32> key = registers(in.c);
  beforeWrite(reg(in.a));
  const std::optional<Path> path = pathOf(function().places[in.b]);
  if (!path || !hasRoomFor(key.size())) return leaveToPlain();
  if (key.size() > 1) flushAbove();
  const u32 entries = arrayAt(locate(*path, false), false);
  overwrite(
      {Kind::Find, reg(in.a), entries, sideBySide(key), shapeOf(function().places[in.b].type), in.op == Op::Lookup});
}

void Translator::changeCollection(const Instruction& in) {
  const bool keyed = in.op == Op::Enter || in.op == Op::Remove;
  std::vector<u32> values = keyed ? registers(in.b) : std::vector{reg(in.b)};
  if (in.op == Op::Delete) values.push_back(reg(in.c));
  for (const u32 slot : in.op == Op::Insert ? registers(in.c) : std::vector<u32>()) values.push_back(slot);
  if (in.op == Op::Enter) beforeWrite(reg(in.c));
  const std::optional<Path> path = pathOf(function().places[in.a]);
  if (!path || !hasRoomFor(values.size()) || !canPutInto(*path, values)) return leaveToPlain();
  flushBorrowed();
  if (values.size() > 1) flushAbove();
  const Spot spot = locate(*path, true), address = addressOf(spot);
  const TypeId type = function().places[in.a].type;
  const u32 first = sideBySide(values);
  if (in.op == Op::Enter) {
    emit({Kind::Enter, reg(in.c), address.base, first, u64{address.offset} << 32 | type.index});
    afterWrite(reg(in.c));
  } else {
    const Kind kind = keyed                 ? Kind::Remove
                      : in.op == Op::Insert ? Kind::Insert
                      : in.op == Op::Delete ? Kind::Delete
                                            : Kind::Extend;
    emit({kind, address.offset, address.base, first, keyed ? shapeOf(type) : module_.types[type].of});
  }
  if (spot.form == Spot::Form::Register) afterWrite(spot.base);
  changed(kArena | kShape);
}

}  // namespace fabula::tune
