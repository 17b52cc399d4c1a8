// unknown-resource, for what a production declares

#include <fmt/core.h>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

class Resources {
 public:
  Resources(Linter& linter, const Production& production)
      : linter_(linter),
        images_(production.images.begin(), production.images.end()),
        sounds_(production.sounds.begin(), production.sounds.end()) {
    for (const Scene& scene : production.scenes) {
      scenes_.insert(scene.name);
      for (const Sprite& sprite : scene.sprites) sprites_.insert(sprite.name);
    }
    for (const Overlay& overlay : production.overlays) {
      overlays_.insert(overlay.name);
      for (const Binding& text : overlay.texts) texts_.insert(text.name);
    }
    showable_ = sprites_;
    for (const Thing& thing : linter.module.things) showable_.insert(thing.name);
  }

  void lint(const ir::Body& body, const ir::Expr& call) {
    const auto expect = [&](u32 index, std::string_view kind, const Names& known) {
      lintName(body, argument(body, call, index), kind, known);
    };
    switch (call.builtin()) {
      case Builtin::Show:
      case Builtin::Hide:
      case Builtin::IsVisible: return expect(0, "sprite", showable_);
      case Builtin::SetImage: expect(1, "image", images_); [[fallthrough]];
      case Builtin::MoveSprite:
      case Builtin::GetPosition: return expect(0, "sprite", sprites_);
      case Builtin::SetScene: return expect(0, "scene", scenes_);
      case Builtin::ShowOverlay:
      case Builtin::HideOverlay: return expect(0, "overlay", overlays_);
      case Builtin::SetText:
      case Builtin::GetText: return expect(0, "text", texts_);
      case Builtin::PlaySound:
      case Builtin::LoopSound:
      case Builtin::StopSound: return expect(0, "sound", sounds_);
      default: return;
    }
  }

  /// What the production itself names.
  void lint(const manifest::Production& production) {
    Names actions;
    for (const Function& function : linter_.module.functions) {
      if (function.kind == Function::Kind::Action || function.kind == Function::Kind::Routine)
        actions.insert(function.name);
    }
    const auto expect = [&](const manifest::Text& name, std::string_view lack, const Names& known) {
      if (!name || name.text.empty() || known.contains(name.text) || linter_.mayBeInBrokenText(name.text, name.span))
        return;
      linter_.warn(Code::UnknownResource, name.span, fmt::format("{} {}", lack, quoted(name.text)))
          .didYouMean(linter_.nearest(name.text, known));
    };
    for (const manifest::Scene& scene : production.scenes) {
      for (const manifest::Pair& key : scene.keys) expect(key.value, "the game has no action", actions);
      for (const manifest::Sprite& sprite : scene.sprites) {
        if (!images_.empty()) expect(sprite.image, "the production has no image", images_);
        expect(sprite.action, "the game has no action", actions);
        for (const manifest::Hotspot& hotspot : sprite.hotspots)
          expect(hotspot.action, "the game has no action", actions);
      }
    }
  }

 private:
  void lintName(const ir::Body& body, ir::ExprId text, std::string_view kind, const Names& known) {
    const std::optional<std::string> name = constantText(linter_.module, body, text);
    const Span span = body.span(body[text].extent);
    if (!name || known.contains(*name) || linter_.mayBeInBrokenText(*name, span)) return;
    Diagnostic& warning =
        linter_.warn(Code::UnknownResource, span, fmt::format("the production has no {} {}", kind, quoted(*name)));
    if (!linter_.suggestText(warning, span, *name, known)) warning.suggest("declare it in fabula.json");
  }

  Linter& linter_;
  Names images_, sounds_, scenes_, sprites_, overlays_, texts_, showable_;
};

}  // namespace

void lintResources(Linter& linter) {
  if (!linter.module.production) return;
  Resources resources(linter, *linter.module.production);
  if (linter.project.manifest.production) resources.lint(*linter.project.manifest.production);
  linter.forEachBuiltin([&](FunctionId, const ir::Body& body, const ir::Expr& call) { resources.lint(body, call); });
}

}  // namespace fabula::linting
