#include "compiler/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"
#include "compiler/check/library.hpp"
#include "compiler/check/passes.hpp"

namespace fabula::check {
namespace {

std::vector<std::string> textsOf(const std::vector<manifest::Text>& texts) {
  std::vector<std::string> plain;
  for (const manifest::Text& text : texts) plain.push_back(text.text);
  return plain;
}

std::vector<Binding> bindingsOf(const std::vector<manifest::Pair>& pairs) {
  std::vector<Binding> bindings;
  for (const manifest::Pair& pair : pairs) bindings.push_back({pair.key.text, pair.value.text});
  return bindings;
}

Scene sceneOf(const manifest::Scene& written) {
  Scene scene{written.name.text, bindingsOf(written.keys)};
  for (Binding& key : scene.keys) key.value = normalize(key.value);
  for (const manifest::Sprite& sprite : written.sprites) {
    scene.sprites.push_back(
        {sprite.name.text, sprite.image.text, sprite.at, sprite.visible, normalize(sprite.action.text)});
    for (const manifest::Hotspot& spot : sprite.hotspots) {
      scene.sprites.back().hotspots.push_back(
          {spot.name.text, {spot.x, spot.y, spot.width, spot.height}, normalize(spot.action.text)});
    }
  }
  return scene;
}

void addArt(Module& module, const manifest::Art& art) {
  module.buttons = art.buttons;
  for (Thing& thing : module.things) {
    // A bare name stands for each namesake that has no entry of its own.
    const auto entry = art.scenery.find(art.scenery.contains(thing.name) ? thing.name : shortName(thing.name));
    thing.scenery = entry != art.scenery.end() && entry->second;
  }
}

void addProduction(Context& context, const manifest::Production& written) {
  Production production{written.start.text, textsOf(written.images), textsOf(written.sounds)};
  for (const manifest::Overlay& overlay : written.overlays)
    production.overlays.push_back({overlay.name.text, bindingsOf(overlay.texts)});
  for (const manifest::Scene& scene : written.scenes) production.scenes.push_back(sceneOf(scene));
  if (written.start &&
      std::ranges::find(production.scenes, production.start, &Scene::name) == production.scenes.end()) {
    if (production.scenes.empty()) {
      production.scenes.push_back({production.start});
    } else {
      context.reportUnknown(production.start, written.start.span,
                            fmt::format("the production has no scene {}", quoted(production.start)),
                            [&](NearestName& nearest) {
                              for (const Scene& scene : production.scenes) nearest.consider(scene.name);
                            });
    }
  }
  context.edit().production = std::move(production);
}

void listEvents(Context& context) {
  Module& module = context.edit();
  context.nameEvent("start");
  for (const Function& function : module.functions) {
    if (function.kind == Function::Kind::Action) context.nameEvent(function.name);
  }
  for (const Message& message : module.messages) {
    if (message.parameters.empty()) context.nameEvent(message.name);
  }
  for (const Script& script : module.scripts) {
    for (const Trigger& trigger : script.triggers) {
      for (const std::string& event : trigger.earlier) context.nameEvent(event);
      if (trigger.kind == Trigger::Kind::Event) context.nameEvent(trigger.event);
    }
  }
  for (const ReaRule& rule : module.reaRules) {
    if (rule.kind == ReaRule::Kind::Fire) context.nameEvent(rule.event);
  }
  for (const std::string& written : context.namedEvents) {
    Event event{written};
    const std::string name = normalize(written);
    const auto routine = context.find(Space::Value, name);
    if (routine && routine->kind == Symbol::Kind::Function &&
        module.functions[FunctionId(routine->index)].kind == Function::Kind::Action) {
      event.action = FunctionId(routine->index);
    }
    for (const bool library : {true, false}) {
      const NameTable& messages = context.table(Space::Message, library);
      auto message = messages.find(withoutParameters(name), true);
      if (!message) message = messages.find(name, true);
      if (message && module.messages[MessageId(message->index)].parameters.empty())
        event.message = MessageId(message->index);
    }
    module.events.push_back(std::move(event));
  }
}

/// A state that a class doesn't declare again has the code of its parent's.
void inheritStates(Declarations& declarations) {
  Module& module = declarations.context.edit();
  for (const ClassId id : declarations.parentsFirst) {
    Class& row = module.classes[id];
    for (u32 at = 0; at < row.states.size(); ++at) {
      if (!declarations.context.namesOf(id).inState.contains(at))
        row.states[at] = module.classes[row.parent].states[at];
    }
  }
}

/// A call of a method may run any that replaces it.
void shareMethodUses(ir::Program& program) {
  const Module& module = program.module;
  std::vector<std::pair<FunctionId, FunctionId>> replacements;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    if (function.method == kNone) continue;
    FunctionId first = id;
    for (ClassId up = module.classes[function.owner].parent; up && function.method < module.classes[up].methods.size();
         up = module.classes[up].parent) {
      first = module.classes[up].methods[function.method];
    }
    if (first != id) replacements.emplace_back(id, first);
  }
  for (const auto& [id, first] : replacements) program.functions[first].uses += program.functions[id].uses;
  for (const auto& [id, first] : replacements) program.functions[id].uses = program.functions[first].uses;
}

void layOutGlobals(Module& module) {
  u32 slot = 0;
  for (Variable& global : module.globals)
    global.slot = std::exchange(slot, slot + slotCount(module.types, global.type));
}

/// A table that grows is there twice for a moment, which a huge game can't afford.
void reserveTables(ir::Program& program, std::span<const ast::File> files) {
  Module& module = program.module;
  std::size_t globals = 0, functions = 0, classes = 0, records = 0, rules = 0, scripts = 0;
  for (const ast::File& file : files) {
    globals += file.globals.size();
    classes += file.classes.size();
    records += file.records.size();
    rules += file.rules.size();
    scripts += file.scripts.size() + 1;
    functions += file.routines.size() + file.endings.size() + file.nevers.size();
    for (const ast::Script& script : file.scripts) {
      for (const ast::Trigger& trigger : script.triggers) functions += trigger.guard ? 1 : 0;
    }
    for (const ast::Rule& rule : file.rules)
      functions += (rule.value ? 1 : 0) + (rule.condition ? 1 : 0) + rule.instance.fields.size();
    for (const ast::Class& each : file.classes) {
      functions += each.routines.size();
      for (const ast::State& state : each.states)
        functions += state.routines.size() + (state.init ? 1 : 0) + (state.loop ? 1 : 0) + (state.exit ? 1 : 0);
    }
  }
  // Initializers and the like aren't counted.
  const auto generously = [](std::size_t count) { return count + count / 4 + 16; };
  module.globals.reserve(generously(globals));
  module.functions.reserve(generously(functions + scripts));
  program.bodies.reserve(generously(functions + scripts));
  module.types.reserve(generously(2 * (classes + records) + module.types.size()));
  module.classes.reserve(classes);
  module.scripts.reserve(scripts);
  module.reaTypes.reserve(records);
  module.reaRules.reserve(rules);
}

void declareAll(Declarations& declarations, const manifest::Manifest& manifest) {
  Context& context = declarations.context;
  declareAdventure(context);
  declareEconomy(context);
  declareTypes(declarations);
  declareMessages(declarations);
  for (const ast::File& file : context.files()) {
    for (const ast::Variable& global : file.globals) declareVariable(declarations, file, global);
    for (const ast::Routine& routine : file.routines) declareFreeRoutine(declarations, file, routine);
  }
  declareHostFunctions(context, manifest);
  declareTables(context, manifest);
  for (const ClassId id : declarations.parentsFirst) declareMembers(declarations, id);
  shareEnumMembers(declarations);
}

}  // namespace

void checkGame(Analysis& analysis, Diagnostics& diagnostics) {
  const Project& project = analysis.project;
  ir::Program& program = analysis.program;
  Module& module = program.module;
  for (const ast::File& file : analysis.trees) {
    const SourceFile& source = project.sources[file.source];
    module.files.push_back({.path = source.path(), .library = module.files.size() < analysis.libraryCount});
    program.sources.push_back(file.source);
  }
  reserveTables(program, analysis.trees);
  program.damaged = project.manifest.damaged;

  Context context(analysis, diagnostics);
  Declarations declarations{context};
  declareAll(declarations, project.manifest);
  checkVariables(declarations);
  for (const RoutineSource& routine : declarations.routines) checkRoutine(context, routine);
  for (const StateSource& state : declarations.states) checkState(context, state);
  inheritStates(declarations);
  checkAdventure(context);
  checkEconomy(context);
  checkRuleWrites(context);

  if (project.manifest.production) addProduction(context, *project.manifest.production);
  if (project.manifest.art) addArt(module, *project.manifest.art);
  module.renames = bindingsOf(project.manifest.renames);
  listEvents(context);
  layOutGlobals(module);
  orderInitializers(declarations);
  shareMethodUses(program);
}

}  // namespace fabula::check
