// unknown-resource, for maps

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

class MapNames {
 public:
  explicit MapNames(Linter& linter) : linter_(linter) {
    for (const GridMap& map : linter.module.maps) known_.add(map.name);
    linter.forEachBuiltin([&](FunctionId, const ir::Body& body, const ir::Expr& call) {
      if (call.builtin() == Builtin::GenerateMap) known_.add(linter.module, body, argument(body, call, 0));
    });
  }

  void lintName(const std::string& name, Span span) {
    if (known_.mayBe(name) || linter_.mayBeInBrokenText(name, span)) return;
    Diagnostic& warning = linter_.warn(Code::UnknownResource, span, "there is no map called " + quoted(name));
    if (!linter_.suggestText(warning, span, name, known_.literals())) {
      warning.suggest("list it under 'maps' in fabula.json, or make it with GenerateMap");
    }
  }

  void lintCall(const ir::Body& body, const ir::Expr& call) {
    if (call.kind == ir::ExprKind::Builtin) {
      const BuiltinInfo& info = infoOf(call.builtin());
      if (((info.reads | info.writes) & GamePart::Maps) != 0) lintArgument(body, call, 0);
    } else if ((call.kind == ir::ExprKind::Call || call.kind == ir::ExprKind::CallMethod) && inLibrary(call.index)) {
      // The libraries' parameters that take a map are named so: Map, OnMap, ToMap.
      const auto& parameters = linter_.program.bodies[FunctionId(call.index)].locals;
      for (u32 at = 0; at < call.items.count && at < parameters.size(); ++at) {
        if (parameters[ir::LocalId(at)].name.ends_with("Map")) lintArgument(body, call, at);
      }
    }
  }

 private:
  bool inLibrary(u32 function) const {
    const u32 file = linter_.module.functions[FunctionId(function)].location.file;
    return file != kNone && linter_.module.files[file].library;
  }

  void lintArgument(const ir::Body& body, const ir::Expr& call, u32 index) {
    const ir::ExprId text = argument(body, call, index);
    if (const auto name = constantText(linter_.module, body, text)) lintName(*name, body.span(body[text].extent));
  }

  Linter& linter_;
  NamePatterns known_;
};

}  // namespace

void lintMaps(Linter& linter, std::span<const manifest::Text> mentions) {
  if (linter.project.manifest.damaged) return;
  MapNames names(linter);
  for (const manifest::Text& mention : mentions) names.lintName(mention.text, mention.span);
  for (const ir::Body& body : linter.program.bodies) {
    for (const ir::Expr& expr : body.exprs) names.lintCall(body, expr);
  }
}

}  // namespace fabula::linting
