#include "cli/report/json.hpp"

#include <fmt/core.h>

#include "vm/support/text.hpp"

namespace fabula::cli {

// Not `dump` alone, which knows no lines but indented ones, and spells escapes and whole reals unlike the trace.
std::string jsonText(const Json& json, std::initializer_list<std::string_view> lists, std::string_view closing) {
  std::string text;
  const auto write = [&](const auto& self, const Json& value, bool listed) -> void {
    if (value.is_primitive() || value.empty()) {
      // SARIF's list of line ends has always had the short escapes.
      const bool endsLine = value == "\r\n" || value == "\r";
      text += value.is_string() && !endsLine ? jsonString(value.get_ref<const std::string&>())
              : value.is_number_float()      ? fmt::format("{:.0f}", value.get<double>())
                                             : value.dump();
      return;
    }
    text += value.is_array() ? '[' : '{';
    for (auto item = value.begin(); item != value.end(); ++item) {
      text.append(item == value.begin() ? "" : ",").append(listed ? "\n" : "");
      if (value.is_object()) text += jsonString(item.key()) + ':';
      self(self, *item, value.is_object() && std::ranges::count(lists, item.key()) != 0);
    }
    text.append(listed ? closing : "") += value.is_array() ? ']' : '}';
  };
  write(write, json, false);
  return text + '\n';
}

Json located(Json object, const Module& module, Location location) {
  if (location.file < module.files.size())
    object.update({{"file", module.files[location.file].path}, {"line", location.line}, {"column", location.column}});
  return object;
}

}  // namespace fabula::cli
