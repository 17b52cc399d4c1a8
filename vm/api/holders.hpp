#pragma once

#include "vm/api/vm.hpp"

/// The checks of each call by handle.
namespace fabula::api {

[[noreturn]] void refuseMember(const Play& play, FabulaMember id, FabulaMemberKind kind);
[[noreturn]] void refuseHolder(const FoundMember& member, FabulaEntity entity);

/// Reports one that is unknown, of another kind or gone.
inline const FoundMember& memberAt(const Play& play, FabulaMember id, FabulaMemberKind kind) {
  if (id - 1 >= play.members.size()) refuseMember(play, id, kind);
  const FoundMember& member = play.members[id - 1];
  if (member.kind != kind || member.home == FoundMember::Home::Nowhere) refuseMember(play, id, kind);
  return member;
}

/// None for a global or a routine.
[[gnu::always_inline]] inline Slot holderOf(Play& play, const FoundMember& member, FabulaEntity entity) {
  if (member.home == FoundMember::Home::Class && entity != 0 && !Handles::isRow(entity)) {
    const Slot handle = play.handles.resolve(entity);
    if (member.holders[play.runtime().find(handle)->type.index] != 0) return handle;
  } else if (member.home == FoundMember::Home::Rows && Handles::isRow(entity)) {
    const Slot row = play.handles.resolveRow(entity);
    if (play.runtime().economy.typeOf(row).index == member.type) return row;
  } else if (member.home == FoundMember::Home::Game && entity == 0) {
    return 0;
  }
  refuseHolder(member, entity);
}

}  // namespace fabula::api
