#include "vm/events/production.hpp"

#include <fmt/core.h>

#include <algorithm>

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
class Resources {
 public:
  explicit Resources(Runtime& runtime)
      : runtime_(runtime), state_(runtime.state.production), production_(runtime.module.production) {}

  void setVisible(std::string_view name, bool visible) {
    if (const ThingId thing = thingNamed(name)) {
      runtime_.state.stage.things[thing].hidden = !visible;
      if (findSprite(runtime_, name) == nullptr) return;
    }
    const Found found = sprite(name);
    change(state_.visible, found.key, visible, found.declared.visible);
  }

  bool visible(std::string_view name) {
    const ThingId thing = thingNamed(name);
    if (thing && findSprite(runtime_, name) == nullptr) return !runtime_.state.stage.things[thing].hidden;
    const Found found = sprite(name);
    return current(state_.visible, found.key, found.declared.visible);
  }

  void move(std::string_view name, Point to) {
    const Found found = sprite(name);
    change(state_.positions, found.key, to, found.declared.at);
  }

  Point position(std::string_view name) {
    const Found found = sprite(name);
    return current(state_.positions, found.key, found.declared.at);
  }

  void setImage(std::string_view name, std::string_view image) {
    const Found found = sprite(name);
    if (production_ && std::ranges::find(production_->images, image) == production_->images.end()) {
      failUnknown("image", image);
    }
    change(state_.images, found.key, std::string(image), found.declared.image);
  }

  void setScene(std::string_view name) {
    if (production_ && named(production_->scenes, name) == nullptr) failUnknown("scene", name);
    state_.scene.reset();
    if (name != scene()) state_.scene = name;
  }

  std::string scene() const {
    if (state_.scene) return *state_.scene;
    const Scene* first = currentScene(runtime_);
    return first != nullptr ? first->name : "";
  }

  void showOverlay(std::string_view name, bool shown) {
    if (production_ && named(production_->overlays, name) == nullptr) failUnknown("overlay", name);
    include(state_.overlays, name, shown);
  }

  void setText(std::string_view name, std::string_view text) {
    change(state_.texts, name, std::string(text), declaredText(name));
  }
  std::string text(std::string_view name) { return current(state_.texts, name, declaredText(name)); }

  void checkSound(std::string_view name) const {
    if (production_ && std::ranges::find(production_->sounds, name) == production_->sounds.end()) {
      failUnknown("sound", name);
    }
  }
  void loopSound(std::string_view name, bool looping) {
    checkSound(name);
    include(state_.loops, name, looping);
  }

 private:
  struct Found {
    std::string_view key;
    const Sprite& declared;
  };

  ThingId thingNamed(std::string_view name) const {
    const auto found = runtime_.program.things.find(name);
    return found != runtime_.program.things.end() ? found->second : ThingId();
  }

  Found sprite(std::string_view name) const {
    if (!production_) return {name, undeclared_};
    const Program::SpriteInfo* info = findSprite(runtime_, name);
    if (info == nullptr) failUnknown("sprite", name);
    return {info->key, *info->sprite};
  }

  std::string declaredText(std::string_view name) const {
    if (!production_) return {};
    for (const Overlay& overlay : production_->overlays) {
      if (const Binding* text = named(overlay.texts, name)) return text->value;
    }
    failUnknown("text", name);
  }

  template <class Map, class Held>
  void change(Map& changes, std::string_view key, const Held& value, const Held& declared) {
    Arena& arena = runtime_.state.heap.arena();
    if (value != declared) arena.charge(cost(key, value));
    if (const auto old = changes.find(key); old != changes.end()) {
      arena.refund(cost(key, old->second));
      changes.erase(old);
    }
    if (value != declared) changes.emplace(key, value);
  }

  void include(std::set<std::string, std::less<>>& names, std::string_view name, bool included) {
    const auto old = names.find(name);
    if (included && old == names.end()) {
      runtime_.state.heap.arena().charge(cost(name, true));
      names.emplace(name);
    } else if (!included && old != names.end()) {
      runtime_.state.heap.arena().refund(cost(name, true));
      names.erase(old);
    }
  }

  Runtime& runtime_;
  ProductionState& state_;
  const std::optional<Production>& production_;
  const Sprite undeclared_{};
};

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

bool callProductionBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result) {
  Heap& heap = runtime.state.heap;
  const auto text = [&](int index) { return heap.text(arguments[index]); };
  Resources resources(runtime);
  switch (builtin) {
    using enum Builtin;
    case Show: resources.setVisible(text(0), true); break;
    case Hide: resources.setVisible(text(0), false); break;
    case IsVisible: *result = resources.visible(text(0)); break;
    case MoveSprite: resources.move(text(0), asPoint(arguments + 1)); break;
    case GetPosition: storePoint(result, resources.position(text(0))); break;
    case SetImage: resources.setImage(text(0), text(1)); break;
    case SetScene: resources.setScene(text(0)); break;
    case GetScene: *result = heap.makeString(resources.scene()); break;
    case ShowOverlay: resources.showOverlay(text(0), true); break;
    case HideOverlay: resources.showOverlay(text(0), false); break;
    case SetText: resources.setText(text(0), text(1)); break;
    case GetText: *result = heap.makeString(resources.text(text(0))); break;
    case PlaySound: resources.checkSound(text(0)); break;
    case LoopSound: resources.loopSound(text(0), true); break;
    case StopSound: resources.loopSound(text(0), false); break;
    default: return false;
  }
  return true;
}

}  // namespace fabula
