// unknown-resource, for what a production declares

#include <fmt/core.h>

#include <map>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

class Resources {
 public:
  Resources(Linter& linter, const Production& production) : linter_(linter) {
    names(Resource::Image).insert(production.images.begin(), production.images.end());
    names(Resource::Sound).insert(production.sounds.begin(), production.sounds.end());
    for (const Scene& scene : production.scenes) {
      names(Resource::Scene).insert(scene.name);
      for (const Sprite& sprite : scene.sprites) names(Resource::Sprite).insert(sprite.name);
    }
    for (const Overlay& overlay : production.overlays) {
      names(Resource::Overlay).insert(overlay.name);
      for (const Binding& text : overlay.texts) names(Resource::Text).insert(text.name);
    }
    names(Resource::SpriteOrThing) = names(Resource::Sprite);
    for (const Thing& thing : linter.module.things) names(Resource::SpriteOrThing).insert(thing.name);
  }

  void lint(const ir::Body& body, const ir::Expr& call) {
    const auto& kinds = infoOf(call.builtin()).names;
    for (u32 at = 0; at < kinds.size() && kinds[at] != Resource::None; ++at)
      lintName(body, argument(body, call, at), nounOf(kinds[at]), names(kinds[at]));
  }

  /// What the production itself names.
  void lint(const manifest::Production& production) {
    const Names& images = names(Resource::Image);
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
        if (!images.empty()) expect(sprite.image, "the production has no image", images);
        expect(sprite.action, "the game has no action", actions);
        for (const manifest::Hotspot& hotspot : sprite.hotspots)
          expect(hotspot.action, "the game has no action", actions);
      }
    }
  }

 private:
  Names& names(Resource kind) { return names_[kind]; }

  void lintName(const ir::Body& body, ir::ExprId text, std::string_view kind, const Names& known) {
    const std::optional<std::string> name = constantText(linter_.module, body, text);
    const Span span = body.span(body[text].extent);
    if (!name || known.contains(*name) || linter_.mayBeInBrokenText(*name, span)) return;
    Diagnostic& warning =
        linter_.warn(Code::UnknownResource, span, fmt::format("the production has no {} {}", kind, quoted(*name)));
    if (!linter_.suggestText(warning, span, *name, known)) warning.suggest("declare it in fabula.json");
  }

  Linter& linter_;
  std::map<Resource, Names> names_;
};

}  // namespace

void lintResources(Linter& linter) {
  if (!linter.module.production) return;
  Resources resources(linter, *linter.module.production);
  if (linter.project.manifest.production) resources.lint(*linter.project.manifest.production);
  linter.forEachBuiltin([&](FunctionId, const ir::Body& body, const ir::Expr& call) { resources.lint(body, call); });
}

}  // namespace fabula::linting
