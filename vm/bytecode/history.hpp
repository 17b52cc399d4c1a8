#pragma once

#include "vm/bytecode/module.hpp"
#include "vm/support/history.hpp"

namespace fabula {

/// Always held the sources' text, and so no checksums. Its scripts had no locals, bare clicks or chains of events.
struct ModuleVersion1 {
  static void fields(ModuleFile& file, auto visit) { visit(file.path, file.text, file.library); }
  static void fields(Function& row, auto visit) {
    visit(row.name, row.kind, row.language, row.location, row.owner, row.state, row.method, row.latent, row.native,
          row.parameters, row.result, row.registers, row.code, row.locations, row.lists, row.places, row.forks,
          row.statements, row.locals);
  }
  static void fields(Verb& row, auto visit) { visit(row.name, row.location); }
  static void fields(Thing& row, auto visit) {
    visit(row.name, row.description, row.location, row.item, row.character, row.room, row.position, row.walkspot,
          row.speed, row.hidden);
  }
  static void fields(Trigger& row, auto visit) {
    visit(row.kind, row.location, row.verb, row.objects, row.alone, row.event, row.period, row.repeats, row.room,
          row.guard);
  }
  static void fields(ReaRule& row, auto visit) {
    visit(row.kind, row.location, row.source, row.when, row.spawned, row.writes, row.event);
  }
  static void fields(Module& row, auto visit) {
    visit(row.files, row.types, row.texts, row.functions, row.globals, row.initialized, row.events, row.messages,
          row.classes, row.verbs, row.rooms, row.things, row.player, row.startRoom, row.scripts, row.conditions,
          row.production, row.reaTypes, row.reaActions, row.reaRules, row.reaWorld, row.maps, row.world, row.renames);
  }

  static void upgrade(Module& module) {
    for (ModuleFile& file : module.files) file.checksum = sourceChecksum(file.text);
  }
};

using ModuleHistory = History<ModuleVersion1>;

}  // namespace fabula
