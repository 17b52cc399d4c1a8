#pragma once

#include <nlohmann/json.hpp>

#include "vm/bytecode/module.hpp"

/// For this folder's own files alone, since the header is slow to compile.
namespace fabula::cli {

using Json = nlohmann::ordered_json;

/// With a line's end. Each item of an array under one of the keys `lists` starts a line, and `closing` follows the
/// last.
std::string jsonText(const Json& json, std::initializer_list<std::string_view> lists = {},
                     std::string_view closing = "\n");

/// With `file`, `line` and `column` added, if it has a place.
Json located(Json object, const Module& module, Location location);

}  // namespace fabula::cli
