// The adventure language's declarations: verbs, rooms, things, and the names of scripts and endings.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/check/adventure.hpp"
#include "compiler/check/passes.hpp"

namespace fabula::check {
namespace {

bool isCharacter(const ast::Thing& thing) {
  return thing.kind == ast::ThingKind::Character || thing.kind == ast::ThingKind::Player;
}

/// Those that objects of several rooms have, and no item or character.
std::set<std::string_view> sharedNames(const Context& context) {
  std::map<std::string_view, const ast::Room*> first;
  std::set<std::string_view> shared, unique;
  for (const ast::File& file : context.files()) {
    for (const ast::Item& item : file.items) unique.insert(file[item.name]);
    for (const ast::Room& room : file.rooms) {
      for (const ast::Thing& thing : room.things) {
        if (isCharacter(thing)) unique.insert(file[thing.name]);
        if (thing.name && first.try_emplace(file[thing.name], &room).first->second != &room)
          shared.insert(file[thing.name]);
      }
    }
  }
  std::erase_if(shared, [&](std::string_view name) { return unique.contains(name); });
  return shared;
}

class StoryDeclarations {
 public:
  explicit StoryDeclarations(Context& context)
      : context_(context), module_(context.edit()), shared_(sharedNames(context)) {}

  void declare(const ast::File& file) {
    file_ = &file;
    for (const ast::Name& name : file.verbs) {
      if (context_.declare(Space::Verb, file, name, static_cast<u32>(module_.verbs.size()))) {
        module_.verbs.add({std::string(file[name]), context_.locate(name.span)});
      }
    }
    auto item = file.items.begin();
    for (const ast::Room& room : file.rooms) {
      for (; item != file.items.end() && item->name.span < room.span; ++item) declareItem(*item);
      declareRoom(room);
    }
    for (; item != file.items.end(); ++item) declareItem(*item);
    const ScriptList scripts = scriptsOf(file);
    for (const ast::Script* script : scripts.all) declareScript(*script);
    for (const GoalDeclaration& goal : goalsOf(file)) declareGoal(*goal.goal, goal.kind);
  }

  void chooseStart() {
    Span chosen;
    for (const ast::File& file : context_.files()) {
      for (const ast::Name& name : file.startRooms) {
        if (chosen) {
          context_.report(Code::DuplicateName, name.span, "the game already has a room to start in")
              .note(chosen, "it starts here");
          continue;
        }
        chosen = name.span;
        module_.startRoom = RoomId(context_.resolve(Space::Room, file, name));
      }
    }
    if (!module_.startRoom && module_.player) module_.startRoom = module_.things[module_.player].room;
    if (!module_.startRoom && !module_.rooms.empty()) module_.startRoom = RoomId(0);
  }

  void handOutItems() {
    std::map<ThingId, Span> given;
    for (const auto& [file, written, carrier] : carriers_) {
      for (const ast::Name& name : written->carries) {
        const ThingId id(context_.resolve(Space::Thing, *file, name));
        if (!id) continue;
        Thing& item = module_.things[id];
        if (!item.item && !context_.mayBeInBrokenText(item.name)) {
          context_
              .report(Code::TypeMismatch, name.span,
                      fmt::format("{} is no item, so nobody can carry it", quoted(item.name)))
              .suggest(fmt::format("declare it with 'item {}'", item.name));
        } else if (const auto [first, fresh] = given.try_emplace(id, name.span); !fresh) {
          context_
              .report(Code::DuplicateName, name.span,
                      fmt::format("{} is carried twice, but can be in only one inventory", quoted(item.name)))
              .note(first->second, "it is first carried here");
        }
        item.carrier = carrier;
      }
    }
  }

 private:
  struct Carrier {
    const ast::File* file;
    const ast::Thing* written;
    ThingId id;
  };

  std::string textOf(const ast::Name& name) const { return std::string((*file_)[name]); }

  /// An item and something in a room may share a name, and are then one thing. Null after reporting any other clash.
  Thing* thingFor(const ast::Name& name, const ast::Name& description, bool item) {
    ThingId id(module_.things.size());
    const NameTable::Match known = context_.find(Space::Thing, (*file_)[name]);
    const Thing* same = known ? &module_.things[ThingId(known->index)] : nullptr;
    if (same != nullptr && !same->floorOf && !(item ? same->item : bool(same->room))) {
      id = ThingId(known->index);
    } else if (context_.declare(Space::Thing, *file_, name, id.index)) {
      module_.things.add({.name = textOf(name), .location = context_.locate(name.span)});
      context_.program().placements.emplace_back();
    } else {
      return nullptr;
    }
    Thing& thing = module_.things[id];
    if (description && (item || thing.description.empty())) thing.description = textOf(description);
    if (item) thing.location = context_.locate(name.span);
    return &thing;
  }

  /// One that is known as `room.name`, or that can't be an item too.
  Thing* separateThing(const ast::Thing& written, RoomId room) {
    const bool shared = shared_.contains((*file_)[written.name]);
    const std::string name = shared ? module_.rooms[room].name + '.' + textOf(written.name) : textOf(written.name);
    const ThingId id(module_.things.size());
    const bool library = context_.viewpoint(*file_).library;
    if (!written.name || !context_.declare(context_.table(Space::Thing, library),
                                           {name, {.index = id.index}, written.name.span, false, library}))
      return nullptr;
    module_.things.add({name, textOf(written.description), context_.locate(written.name.span)});
    context_.program().placements.emplace_back();
    if (shared) context_.addNamesake(id);
    return &module_.things[id];
  }

  void declareItem(const ast::Item& item) {
    if (Thing* thing = thingFor(item.name, item.description, true)) thing->item = true;
  }

  void declareRoom(const ast::Room& room) {
    const RoomId id(module_.rooms.size());
    if (room.name) context_.declare(Space::Room, *file_, room.name, id.index);
    module_.rooms.add({textOf(room.name), textOf(room.description),
                       context_.locate(room.name ? room.name.span : room.span), polygons(room.walkable),
                       polygons(room.holes)});
    for (const ast::Thing& thing : room.things) place(thing, id);
  }

  bool isArea(const ast::Polygon& polygon) {
    if (polygon.corners.size() >= 3) return true;
    context_.report(Code::Syntax, polygon.span, "an area needs at least three corners")
        .suggest("list the corners in order, as in '(0, 0) (640, 0) (640, 400) (0, 400)'");
    return false;
  }

  std::vector<Polygon> polygons(const std::vector<ast::Polygon>& written) {
    std::vector<Polygon> shapes;
    for (const ast::Polygon& polygon : written) {
      if (isArea(polygon)) shapes.push_back(polygon.corners);
    }
    return shapes;
  }

  void checkProperties(const ast::Thing& written, ThingId id) {
    const std::string name = quoted(textOf(written.name));
    if (written.destination && written.kind != ast::ThingKind::Exit) {
      context_
          .report(Code::Misplaced, written.destination.span, fmt::format("{} is no exit, so it leads nowhere", name))
          .suggest("declare it with 'exit'");
    } else if (written.kind == ast::ThingKind::Exit && !written.destination && !written.broken) {
      context_.report(Code::Syntax, written.span, fmt::format("the exit {} doesn't say where it leads", name))
          .suggest("add 'to ROOM', or 'to ROOM (x, y)' with the point of arrival");
    }
    if (written.carries.empty()) return;
    if (isCharacter(written)) return carriers_.push_back({file_, &written, id});
    context_
        .report(Code::Misplaced, written.carries[0].span,
                fmt::format("{} is no character, so it has no inventory", name))
        .suggest("declare it with 'character'");
  }

  void place(const ast::Thing& written, RoomId room) {
    const bool piece = written.kind == ast::ThingKind::Floor;
    Thing* thing = piece || shared_.contains((*file_)[written.name])
                       ? separateThing(written, room)
                       : thingFor(written.name, written.description, false);
    if (thing == nullptr) return;
    const ThingId id(static_cast<std::size_t>(thing - module_.things.data()));
    context_.program().placements[id] = {written.name.span, written.at ? written.atSpan : Span{},
                                         written.walkspot ? written.walkspotSpan : Span{}};
    thing->hidden = written.hidden;
    if (piece && !written.broken && isArea(written.floor)) {
      thing->floorOf = room;
      thing->floor = written.floor.corners;
      return;
    }
    checkProperties(written, id);
    thing->room = room;
    thing->character = isCharacter(written);
    thing->exit = written.kind == ast::ThingKind::Exit;
    thing->position = written.at.value_or(Point{});
    thing->walkspot = written.walkspot;
    thing->speed = written.speed.value_or(thing->speed);
    if (thing->speed <= 0) {
      context_.report(Code::TypeMismatch, written.speedSpan, "a speed must be above zero, or no walk would ever end");
    }
    if (written.kind != ast::ThingKind::Player) return;
    if (module_.player) {
      context_
          .report(Code::DuplicateName, written.name.span,
                  fmt::format("the game already has a player, {}", quoted(module_.things[module_.player].name)))
          .suggest(fmt::format("make {} a 'character', and hand control over with 'setPlayer'", quoted(thing->name)))
          .note(context_.program().placements[module_.player].name, "the player is declared here");
      return;
    }
    module_.player = id;
  }

  void declareScript(const ast::Script& script) {
    if (script.name) context_.declare(Space::Script, *file_, script.name, static_cast<u32>(module_.scripts.size()));
    const Span where = script.name ? script.name.span : script.span.before();
    module_.scripts.add({script.name ? textOf(script.name) : startupName(), context_.locate(where)});
  }

  /// The file's name, without its folder so that a game can move. Its dot keeps it apart from declared names.
  std::string startupName() {
    const std::string& path = context_.sources()[file_->source].path();
    const std::string name = path.substr(path.find_last_of('/') + 1);
    const u32 namesakes = ++startups_[name];
    return namesakes == 1 ? name : fmt::format("{}#{}", name, namesakes);
  }

  void declareGoal(const ast::Goal& goal, Condition::Kind kind) {
    if (goal.name) context_.declare(Space::Ending, *file_, goal.name, static_cast<u32>(module_.conditions.size()));
    module_.conditions.add({textOf(goal.name), kind, context_.locate(goal.name ? goal.name.span : goal.span)});
  }

  Context& context_;
  Module& module_;
  std::set<std::string_view> shared_;
  std::vector<Carrier> carriers_;
  const ast::File* file_ = nullptr;
  std::map<std::string, u32> startups_;
};

}  // namespace

ScriptList scriptsOf(const ast::File& file) {
  ScriptList scripts;
  for (const ast::Script& script : file.scripts) scripts.all.push_back(&script);
  if (!file.startup) return scripts;
  const std::span<const ast::StmtId> statements = file[file[file.startup].children];
  const Span first = file[statements.empty() ? file.startup : statements.front()].span;
  scripts.startup =
      std::make_unique<ast::Script>(ast::Script{.span = first,
                                                .triggers = {{.kind = ast::TriggerKind::Start, .span = first.before()}},
                                                .body = file.startup,
                                                .damaged = file.damaged});
  const auto after = std::ranges::find_if(scripts.all, [&](const ast::Script* script) { return script->span > first; });
  scripts.all.insert(after, scripts.startup.get());
  return scripts;
}

std::vector<GoalDeclaration> goalsOf(const ast::File& file) {
  std::vector<GoalDeclaration> goals;
  for (const ast::Goal& goal : file.endings) {
    goals.push_back({&goal, goal.final ? Condition::Kind::FinalEnding : Condition::Kind::Ending});
  }
  for (const ast::Goal& goal : file.nevers) goals.push_back({&goal, Condition::Kind::Never});
  std::ranges::sort(goals, {}, [](const GoalDeclaration& each) { return each.goal->span.begin; });
  return goals;
}

void declareAdventure(Context& context) {
  StoryDeclarations declarations(context);
  for (const ast::File& file : context.files()) declarations.declare(file);
  declarations.chooseStart();
  declarations.handOutItems();
}

}  // namespace fabula::check
