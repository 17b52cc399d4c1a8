#pragma once

#include "vm/events/runtime.hpp"

/// Scenes, sprites, overlays and sounds.
namespace fabula {

/// Null without a production, or without scenes.
const Scene* currentScene(const Runtime& runtime);

/// Of the sprites with this name, the current scene's, or else the first. Null if there is none.
const Program::SpriteInfo* findSprite(const Runtime& runtime, std::string_view name);

bool isVisible(const State& state, const Program::SpriteInfo& sprite);

/// What the state counts for in the script's memory.
u64 bytesOf(const ProductionState& state);

}  // namespace fabula
