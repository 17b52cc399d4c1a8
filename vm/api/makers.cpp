// A host calls these for each argument. Compiled for size, each would clear its struct with a slow string instruction.

#include <fabula/fabula.h>

#include <bit>
#include <cstddef>
#include <cstring>

#include "vm/support/intrinsics.hpp"

namespace {

/// The host copies it sixteen bytes at a time, and a processor waits long for a read that spans several writes.
[[gnu::always_inline]] inline FabulaValue scalar(FabulaKind kind, int64_t integer, double real) {
  static_assert(offsetof(FabulaValue, integer) == 8 && offsetof(FabulaValue, real) == 16);
  FabulaValue value;
  auto* const bytes = reinterpret_cast<std::byte*>(&value);
  fabula::u64 head = 0;
  std::memcpy(&head, &kind, sizeof kind);
  fabula::storeTogether(bytes, head, static_cast<fabula::u64>(integer));
  fabula::storeTogether(bytes + 16, std::bit_cast<fabula::u64>(real), 0);
  std::memset(bytes + 32, 0, sizeof value - 32);
  return value;
}

}  // namespace

FabulaValue fabula_bool(bool truth) { return scalar(FABULA_BOOL, truth ? 1 : 0, 0); }
FabulaValue fabula_int(int64_t number) { return scalar(FABULA_INT, number, 0); }
FabulaValue fabula_real(double number) { return scalar(FABULA_REAL, 0, number); }
FabulaValue fabula_point(double x, double y) { return {.kind = FABULA_POINT, .point = {x, y}}; }

FabulaValue fabula_string(const char* text) {
  return text == nullptr ? FabulaValue{} : FabulaValue{.kind = FABULA_STRING, .text = text, .size = std::strlen(text)};
}

FabulaValue fabula_entity(FabulaEntity entity) {
  return entity == 0 ? FabulaValue{} : FabulaValue{.kind = FABULA_NAME, .entity = entity};
}
