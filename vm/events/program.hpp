#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "vm/events/state.hpp"
#include "vm/events/tolls.hpp"
#include "vm/heap/dictionary.hpp"
#include "vm/stage/floor.hpp"

namespace fabula {

/// A verified module with the indexes that running it needs. Immutable, and shared by all of a game's machines.
struct Program {
  template <class Row>
  using ByName = std::unordered_map<std::string, Row, TextHash, std::equal_to<>>;

  struct FunctionInfo {
    u32 parameterSlots = 0;
    std::vector<u32> counted;  ///< The registers that hold counted objects.
    std::vector<u32> localSlots;
    std::vector<u32> arguments;  ///< Which of those belong to parameters.
  };
  struct ClassInfo {
    std::vector<TypeId> slots;
    std::vector<ClassId> children;
    bool native = false;       ///< It or an ancestor.
    std::vector<u32> counted;  ///< The slots that hold counted objects.
    /// A new entity's fields, but for the first values of the variables in `composite`.
    std::vector<Slot> fresh;
    std::vector<u32> composite;
    std::string prefix;  ///< `Ant#`.
  };
  struct MessageInfo {
    std::vector<TypeId> slots;
    bool counted = false;
    std::vector<ClassId> listeners;  ///< The classes that react to it, in any state.
  };
  struct EventInfo {
    u32 index = kNone;  ///< In Module::events.
    FunctionId action;
    MessageId message;
    std::vector<TriggerRef> triggers;
  };
  struct VerbInfo {
    std::map<ThingId, std::vector<TriggerRef>> byFirstObject;  ///< Without the fallbacks. None is the verb alone.
    std::vector<TriggerRef> fallbacks;                         ///< The fewest stars first, so the exits lead.
    bool takesTwo = false;

    bool standsAlone() const { return byFirstObject.contains(ThingId()); }
  };
  struct RoomInfo {
    Floor floor;  ///< Without its pieces.
    std::vector<TriggerRef> enter, leave;
    std::vector<ThingId> pieces;
  };
  struct SpriteInfo {
    const Scene* scene;
    const Sprite* sprite;
    std::string key;  ///< In ProductionState.
  };

  explicit Program(Module verified);
  Program(const Program&) = delete;

  const Trigger& trigger(TriggerRef ref) const { return module.scripts[ref.script].triggers[ref.trigger]; }

  const Module module;
  const EconomyPlan economy;
  const Localizer source{module.wording, ""};
  Heap heap;                ///< What every machine's heap starts as.
  std::vector<Slot> texts;  ///< The module's, in that heap.
  std::vector<TypeId> globalSlots;
  Table<FunctionId, FunctionInfo> functions;
  Table<FunctionId, Tolls> tolls;
  Table<ClassId, ClassInfo> classes;
  Table<TypeId, std::optional<dictionary::Shape>> dictionaries;
  Table<MessageId, MessageInfo> messages;
  Table<VerbId, VerbInfo> verbs;
  std::vector<TriggerRef> anySentence, chains;
  Table<RoomId, RoomInfo> rooms;
  ByName<EventInfo> events;
  ByName<MessageId> parameterlessMessages;  ///< By their names in lower case, for events that no literal names.
  ByName<LineId> descriptions;              ///< By their ids.
  ByName<ThingId> things;
  ByName<std::vector<ThingId>> namesakes;  ///< By the short name that they share.
  bool switchesPlayer = false;
  ByName<std::vector<SpriteInfo>> sprites;
};

}  // namespace fabula
