#pragma once

#include "vm/save/flat.hpp"
#include "vm/save/snapshot.hpp"
#include "vm/support/history.hpp"

namespace fabula::save {

/// Its outlines were flat but for forks: they knew neither the arms of a test nor where an option ends, and not how a
/// value was computed. Nor did it list the maps, or WORLD's unnamed entities, or count visits.
struct SaveVersion1 {
  static void fields(Kept& kept, auto visit) { visit(kept.name, kept.type); }
  static void fields(Mark& mark, auto visit) {
    visit(mark.kind, mark.what, mark.names, mark.detail, mark.parent, mark.counts, mark.locals, mark.temporaries);
  }
  static void fields(SavedThing& row, auto visit) {
    visit(row.room, row.position, row.hidden, row.held, row.direction, row.animation);
  }
  static void fields(SavedTask& row, auto visit) {
    visit(row.frames, row.script, row.parent, row.nouns, row.background, row.lingering, row.failed, row.done, row.timer,
          row.began, row.due, row.event, row.thing, row.path, row.walker, row.options, row.choice, row.arguments,
          row.outcome);
  }
  static void fields(SavedEntity& row, auto visit) {
    visit(row.type, row.state, row.previousState, row.slots, row.task);
  }
  static void fields(SavedOption& option, auto visit) { visit(option.text, option.mark); }
  static void fields(Schema& schema, auto visit) {
    visit(schema.types, schema.globals, schema.classes, schema.reaTypes, schema.verbs, schema.rooms, schema.things,
          schema.conditions, schema.worldNames, schema.scripts, schema.routines, schema.renames);
  }
  static void fields(Snapshot& row, auto visit) {
    visit(row.schema, row.now, row.random, row.rolls, row.answers, row.objects, row.globals, row.counters, row.entities,
          row.spawned, row.tasks, row.timers, row.room, row.things, row.verb, row.object, row.taken, row.endings,
          row.over, row.resources, row.tables, row.created, row.maps);
  }
  static void upgrade(Snapshot& snapshot) {
    // Where a thing is now is the best guess at where it was declared.
    for (const SavedThing& thing : snapshot.things) snapshot.schema.homes.push_back(static_cast<u32>(thing.room - 1));
    for (Routine& routine : snapshot.schema.routines) {
      routine.flat = true;
      recoverStructure(routine.outline);
    }
  }

  /// Leaves in a schema only what a save of this version would hold of it.
  static void forget(Schema& schema) {
    schema.seeds.reset();
    schema.maps.reset();
    schema.triggers.clear();
    schema.otherNames.clear();
    for (Routine& routine : schema.routines) {
      routine.flat = true;
      routine.outline = flattened(routine.outline).outline;
    }
  }
};

using SaveHistory = History<SaveVersion1>;

}  // namespace fabula::save
