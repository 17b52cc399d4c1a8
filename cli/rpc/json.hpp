#pragma once

#include <nlohmann/json.hpp>

#include "vm/support/id.hpp"

/// Only for the source files of the two servers, each of which is compiled as one unit.
namespace fabula::cli {

using Json = nlohmann::json;

/// Discarded if it isn't JSON. What is nested deeper than any message is left out, since copying it would recurse.
inline Json parseMessage(const std::string& body) {
  constexpr int kDeepest = 64;
  return Json::parse(
      body, [](int depth, Json::parse_event_t, Json&) { return depth < kDeepest; }, false);
}

inline std::string textOfMessage(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Null where there is no such member.
inline const Json& memberOf(const Json& object, const char* key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found != object.end() ? *found : kNull;
}

/// The protocols' clients write null for what they leave out.
inline std::string textIn(const Json& object, const char* key) {
  const Json& member = memberOf(object, key);
  return member.is_null() ? "" : member.get<std::string>();
}

/// Throws std::invalid_argument for what is no whole number from 0 on. One that is too large is the largest.
inline u32 countIn(const Json& object, const char* key) {
  const Json& member = memberOf(object, key);
  if (member.is_null()) return 0;
  if (!member.is_number_unsigned()) throw std::invalid_argument(std::string("'") + key + "' must be a whole number");
  return static_cast<u32>(std::min<u64>(member.get<u64>(), std::numeric_limits<i32>::max()));
}

}  // namespace fabula::cli
