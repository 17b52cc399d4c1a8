#pragma once

#include "compiler/syntax/recovery/scene.hpp"

namespace fabula::syntax {

/// Reports the scene's error as the mistake that `edit` undoes.
void explain(const Scene& scene, const Edit& edit);

/// Where in the text an edit that removes nothing belongs: after the token before it, or before the next.
u32 insertionOffset(const Scene& scene, const Edit& edit);

}  // namespace fabula::syntax
