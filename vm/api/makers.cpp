// A host calls these for each argument. Compiled for size, each would clear its struct with a slow string instruction.

#include <fabula/fabula.h>

#include <cstring>

FabulaValue fabula_bool(bool truth) { return {.kind = FABULA_BOOL, .integer = truth ? 1 : 0}; }
FabulaValue fabula_int(int64_t number) { return {.kind = FABULA_INT, .integer = number}; }
FabulaValue fabula_real(double number) { return {.kind = FABULA_REAL, .real = number}; }
FabulaValue fabula_point(double x, double y) { return {.kind = FABULA_POINT, .point = {x, y}}; }

FabulaValue fabula_string(const char* text) {
  return text == nullptr ? FabulaValue{} : FabulaValue{.kind = FABULA_STRING, .text = text, .size = std::strlen(text)};
}

FabulaValue fabula_entity(FabulaEntity entity) {
  return entity == 0 ? FabulaValue{} : FabulaValue{.kind = FABULA_NAME, .entity = entity};
}
