#pragma once

#include "vm/events/runtime.hpp"
#include "vm/explore/invisible.hpp"

namespace fabula::explore {

/// The scripts and entities that go on in the background, each of which is one variable of a position: where its code
/// waits. So independent timers and patrols add to the search where they would multiply its controls.
///
/// A run that is under way in the foreground, or that holds a choice or the player, belongs to the control meanwhile.
class Lanes {
 public:
  enum class Scope : u8 { Nothing, Scripts, ScriptsAndEntities };
  struct Lane {
    ScriptId script;
    ClassId type;
    bool idle = true;  ///< It only waits and moves things about, so nothing is gained by beating its clocks.
  };

  Lanes(const Slice& slice, const InvisibleCode& invisible, Scope scope);

  u32 size() const { return static_cast<u32>(lanes_.size()); }
  const Lane& operator[](u32 lane) const { return lanes_[lane]; }
  /// These give kNone if there is none.
  u32 of(ScriptId script) const { return byScript_[script]; }
  u32 of(ClassId type) const { return byClass_[type]; }
  u32 walking(ThingId thing) const { return byWalker_[thing]; }

  /// Whether the script's run, or the entity's code, is now in its lane.
  bool holds(const State& state, ScriptId script) const;
  bool holds(const Entity& entity) const { return of(entity.type) != kNone && entity.running == kNone; }

  /// Those whose state can decide what comes of this.
  std::vector<u32> hearing(const Move& sentence) const;
  std::vector<u32> hearing(std::string_view event) const;
  std::vector<u32> hearing(MessageId message) const;
  std::vector<u32> hearing(const Button& button) const;
  std::vector<u32> hearing(RoomId left, RoomId entered) const;

  /// Gives the lane what it holds in another game; with none, nothing.
  void graft(Runtime& runtime, u32 lane, const State* from) const;

  /// The functions that its code may run.
  const std::vector<FunctionId>& codeOf(u32 lane) const { return code_[lane]; }

 private:
  void consider(const Slice& slice, Lane lane, const std::vector<FunctionId>& roots);
  template <class Test>
  std::vector<u32> withTrigger(const Test& test) const;

  const Summary& summary_;
  const Program& program_;
  std::vector<Lane> lanes_;
  std::vector<std::vector<FunctionId>> code_;
  Table<ScriptId, u32> byScript_;
  Table<ClassId, u32> byClass_;
  Table<ThingId, u32> byWalker_;
};

/// Whether it is the only entity of its class, from the start and for good.
bool isPermanent(const Summary& summary, ClassId type);

}  // namespace fabula::explore
