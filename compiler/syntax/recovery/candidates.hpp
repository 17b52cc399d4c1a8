#pragma once

#include <vector>

#include "compiler/syntax/recovery/scene.hpp"

namespace fabula::syntax {

/// The first token that an edit near the error may touch: the start of the line before, but not before `floor`.
u32 windowStart(const Scene& scene, u32 floor);

/// Every edit of one token from `first` up to the error, and the closing of brackets there.
void addNearbyEdits(Scene& scene, u32 first, std::vector<Edit>& edits);

/// Brackets that the indentation shows to be missing or extra, however far before the error.
void addLayoutEdits(Scene& scene, std::vector<Edit>& edits);

}  // namespace fabula::syntax
