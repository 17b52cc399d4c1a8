#pragma once

#include "compiler/project/manifest.hpp"
#include "compiler/source/json.hpp"

namespace fabula::manifest {

/// Checks the shape of a manifest's `art`, and notes the files and the parts of the game that it names.
Art readArt(const JsonValue& value, JsonReader& json);

}  // namespace fabula::manifest
