#pragma once

#include "vm/api/values.hpp"

namespace fabula::api {

/// In an effect's callback: a record of its lines' ids and tags, as the JSON trace has them. None if it has no line.
inline Value labelsOf(FabulaVM* vm, std::string_view effect) {
  FabulaValue lent{};
  fabula_get_lines(vm, &lent);
  Value lines = copyIn(lent, nullptr);
  if (lines.items.empty()) return {};
  if (effect != "options") return lines.items[0];
  Value ids = Value::ofList({}), tags = ids;
  for (const Value& line : lines.items) {
    ids.items.push_back(line.items[0]);
    tags.items.push_back(line.items[1]);
  }
  return recordOf({{"ids", ids}, {"tags", tags}});
}

}  // namespace fabula::api
