#pragma once

#include "vm/events/runtime.hpp"

namespace fabula {

/// What there is to see and to name. It reads its machine as it is asked, and what it lends lasts until that changes.
class View {
 public:
  struct Figure {
    ThingId id;
    Point position;
    std::string_view direction, animation;
    bool walking = false;
  };
  struct Utterance {
    ThingId speaker;
    std::string_view text;  ///< Empty if nothing was traced when it began.
    Micros ends = 0;
    bool background = false;
    LineLabel label;
  };
  struct Actor {
    Slot handle = 0;
    ClassId type;
    u32 state = kNone;
    std::string_view name, stateName;
    Point position;
  };
  /// An entity on a tile map, by the fields that the rpg library gives it, and that any class may have.
  struct Counter {
    Value map;  ///< None without such a field.
    std::string glyph;
    bool player = false;
    bool alive = true;
  };

  explicit View(const Runtime& runtime) : runtime_(runtime), state_(runtime.state) {}

  RoomId room() const { return state_.stage.room; }
  ThingId player() const { return state_.stage.player; }
  /// The best of the game's languages for the one that is set.
  const std::string& language() const { return runtime_.localizer.language(); }
  LineLabel label(const Option& option) const;
  /// As `description` gives them.
  std::string description(ThingId thing) const;
  std::string description(RoomId room) const;
  /// The room's walkable polygons, with the pieces that are shown.
  std::vector<Polygon> floor() const;
  /// Visible in the room, the player too.
  std::vector<Figure> things() const;
  std::vector<ThingId> inventory() const;
  /// What the player can name: all of those two, but for scenery.
  std::vector<ThingId> reach() const;
  bool reached(ConditionId ending) const { return state_.stage.reached[ending] != 0; }
  /// A final ending has been reached.
  bool over() const { return state_.stage.over; }
  /// Those being said, the oldest first.
  std::vector<Utterance> lines() const;
  /// When the first line, walk or delay ends that settling waits for. Nothing if the game has settled.
  std::optional<Micros> due() const;
  bool cutscene() const { return state_.tasks.cutscenes > 0; }
  /// An entity waits in GetPlayerInput.
  bool asks() const { return !state_.tasks.askers.empty(); }

  /// With only its visible sprites, as they are now.
  std::optional<Scene> scene() const;
  /// Those shown, with their texts as they are now.
  std::vector<Overlay> overlays() const;
  const auto& loopingSounds() const { return state_.production.loops; }

  /// In creation order.
  std::vector<Actor> entities() const;
  std::optional<Actor> entity(Slot handle) const;
  /// The field of this type and name, in any letter case, or else none.
  Value field(const Actor& actor, std::string_view name, TypeId type) const;
  Counter counter(const Actor& actor) const;
  /// Without a name, the first. Null if there is none.
  const GridMap* map(std::optional<std::string_view> name = {}) const;
  /// `#` for a solid tile, `>` for one that leads to another map, and `.` for the rest.
  static std::string_view tileMark(const GridMap& map, i32 x, i32 y);
  const Economy& economy() const { return runtime_.economy; }

 private:
  const Runtime& runtime_;
  const State& state_;
};

}  // namespace fabula
