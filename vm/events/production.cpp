#include "vm/events/production.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/builtins.hpp"
#include "vm/events/stage.hpp"

namespace fabula {
namespace {

[[noreturn]] void failUnknown(std::string_view kind, std::string_view name) {
  throw ScriptError(fmt::format("the production has no {} {}", kind, jsonString(name)));
}

template <class Row>
const Row* named(const std::vector<Row>& rows, std::string_view name) {
  const auto found = std::ranges::find(rows, name, &Row::name);
  return found != rows.end() ? &*found : nullptr;
}

/// A resource's value: what a script set, or else what was declared.
template <class Map, class Held>
Held current(const Map& changes, std::string_view key, const Held& declared) {
  const auto found = changes.find(key);
  return found != changes.end() ? found->second : declared;
}

// Without a production a script can make up names without end, so they count as its memory.
template <class Held>
u64 cost(std::string_view key, const Held& value) {
  constexpr u64 kNodeBytes = 96;
  if constexpr (std::is_same_v<Held, std::string>) return kNodeBytes + key.size() + value.size();
  return kNodeBytes + key.size();
}

/// Only differences are kept, so that equal games have equal states, and a patched declaration shows through.
template <class Map, class Held>
void change(State& state, Map& changes, std::string_view key, const Held& value, const Held& declared) {
  Arena& arena = state.heap.arena();
  if (value != declared) arena.charge(cost(key, value));
  if (const auto old = changes.find(key); old != changes.end()) {
    arena.refund(cost(key, old->second));
    changes.erase(old);
  }
  if (value != declared) changes.emplace(key, value);
}

/// Without a production, any name is good.
std::string_view resourceIn(const BuiltinCall& call, int slot) {
  const std::optional<Production>& production = call.runtime.module.production;
  const Resource kind = call.info.names[slot];
  if (production && !declares(*production, kind, call.text(slot))) failUnknown(nounOf(kind), call.text(slot));
  return call.text(slot);
}

void include(const BuiltinCall& call, std::set<std::string, std::less<>>& names) {
  const std::string_view name = resourceIn(call, 0);
  const auto old = names.find(name);
  if (!call.info.is(kForgets) && old == names.end()) {
    call.state.heap.arena().charge(cost(name, true));
    names.emplace(name);
  } else if (call.info.is(kForgets) && old != names.end()) {
    call.state.heap.arena().refund(cost(name, true));
    names.erase(old);
  }
}

/// Its key in the state, and its declaration.
std::pair<std::string_view, const Sprite&> spriteIn(const BuiltinCall& call) {
  static const Sprite undeclared{};
  if (!call.runtime.module.production) return {call.text(0), undeclared};
  const Program::SpriteInfo* info = findSprite(call.runtime, call.text(0));
  if (info == nullptr) failUnknown("sprite", call.text(0));
  return {info->key, *info->sprite};
}

ThingId thingNamed(const BuiltinCall& call) {
  const auto found = call.runtime.program.things.find(call.text(0));
  return found != call.runtime.program.things.end() ? found->second : ThingId();
}

void setVisible(const BuiltinCall& call, bool visible) {
  if (const ThingId thing = thingNamed(call)) {
    setHidden(call.runtime, thing, !visible);
    if (findSprite(call.runtime, call.text(0)) == nullptr) return;
  }
  const auto [key, declared] = spriteIn(call);
  change(call.state, call.state.production.visible, key, visible, declared.visible);
}

std::string sceneName(const Runtime& runtime) {
  const Scene* first = currentScene(runtime);
  return runtime.state.production.scene.value_or(first != nullptr ? first->name : "");
}

std::string declaredText(const BuiltinCall& call) {
  if (!call.runtime.module.production) return {};
  for (const Overlay& overlay : call.runtime.module.production->overlays) {
    if (const Binding* text = named(overlay.texts, call.text(0))) return text->value;
  }
  failUnknown("text", call.text(0));
}

}  // namespace

const Scene* currentScene(const Runtime& runtime) {
  const std::optional<Production>& production = runtime.module.production;
  if (!production || production->scenes.empty()) return nullptr;
  const std::optional<std::string>& chosen = runtime.state.production.scene;
  const Scene* scene = named(production->scenes, chosen ? *chosen : production->start);
  return scene != nullptr ? scene : production->scenes.data();
}

const Program::SpriteInfo* findSprite(const Runtime& runtime, std::string_view name) {
  const auto found = runtime.program.sprites.find(name);
  if (found == runtime.program.sprites.end()) return nullptr;
  const std::vector<Program::SpriteInfo>& namesakes = found->second;
  if (namesakes.size() == 1) return namesakes.data();
  const auto here = std::ranges::find(namesakes, currentScene(runtime), &Program::SpriteInfo::scene);
  return here != namesakes.end() ? &*here : namesakes.data();
}

bool isVisible(const State& state, const Program::SpriteInfo& sprite) {
  return current(state.production.visible, sprite.key, sprite.sprite->visible);
}

u64 bytesOf(const ProductionState& state) {
  u64 bytes = 0;
  const auto add = [&](const auto&... maps) {
    (std::ranges::for_each(maps, [&](const auto& entry) { bytes += cost(entry.first, entry.second); }), ...);
  };
  add(state.visible, state.positions, state.images, state.texts);
  for (const std::string& name : state.overlays) bytes += cost(name, true);
  for (const std::string& name : state.loops) bytes += cost(name, true);
  return bytes;
}

void primitives::Show(const BuiltinCall& call) { setVisible(call, true); }
void primitives::Hide(const BuiltinCall& call) { setVisible(call, false); }
void primitives::GetScene(const BuiltinCall& call) { call.give(sceneName(call.runtime)); }
void primitives::ShowOverlay(const BuiltinCall& call) { include(call, call.state.production.overlays); }
void primitives::HideOverlay(const BuiltinCall& call) { include(call, call.state.production.overlays); }
void primitives::PlaySound(const BuiltinCall& call) { resourceIn(call, 0); }
void primitives::LoopSound(const BuiltinCall& call) { include(call, call.state.production.loops); }
void primitives::StopSound(const BuiltinCall& call) { include(call, call.state.production.loops); }

void primitives::IsVisible(const BuiltinCall& call) {
  const ThingId thing = thingNamed(call);
  if (thing && findSprite(call.runtime, call.text(0)) == nullptr)
    return call.give(!call.state.stage.things[thing].hidden);
  const auto [key, declared] = spriteIn(call);
  call.give(current(call.state.production.visible, key, declared.visible));
}

void primitives::MoveSprite(const BuiltinCall& call) {
  const auto [key, declared] = spriteIn(call);
  change(call.state, call.state.production.positions, key, call.point(1), declared.at);
}

void primitives::GetPosition(const BuiltinCall& call) {
  const auto [key, declared] = spriteIn(call);
  call.give(current(call.state.production.positions, key, declared.at));
}

void primitives::SetImage(const BuiltinCall& call) {
  const auto [key, declared] = spriteIn(call);
  change(call.state, call.state.production.images, key, std::string(resourceIn(call, 1)), declared.image);
}

void primitives::SetScene(const BuiltinCall& call) {
  const std::string_view name = resourceIn(call, 0);
  call.state.production.scene.reset();
  if (name != sceneName(call.runtime)) call.state.production.scene = name;
}

void primitives::SetText(const BuiltinCall& call) {
  change(call.state, call.state.production.texts, call.text(0), std::string(call.text(1)), declaredText(call));
}
void primitives::GetText(const BuiltinCall& call) {
  call.give(current(call.state.production.texts, call.text(0), declaredText(call)));
}

}  // namespace fabula
