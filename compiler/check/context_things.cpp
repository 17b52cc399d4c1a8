// Things of one name in several rooms.

#include <fmt/core.h>

#include "compiler/check/context.hpp"

namespace fabula::check {

std::span<const ThingId> Context::namesakes(std::string_view name) const {
  const auto found = namesakes_.empty() ? namesakes_.end() : namesakes_.find(foldCase(name));
  return found != namesakes_.end() ? std::span<const ThingId>(found->second) : std::span<const ThingId>();
}

void Context::addNamesake(ThingId thing) {
  namesakes_[foldCase(shortName(module_.things[thing].name))].push_back(thing);
}

bool Context::reportNamesakes(std::string_view written, Span span) {
  constexpr std::size_t kMostListed = 12;
  const std::span<const ThingId> all = namesakes(written);
  if (all.empty()) return false;
  std::string list;
  for (std::size_t at = 0; at < std::min(all.size(), kMostListed); ++at)
    list += (at == 0 ? "" : at + 1 == all.size() ? " or " : ", ") + quoted(module_.things[all[at]].name);
  if (all.size() > kMostListed) list += fmt::format(" or {} more", all.size() - kMostListed);
  report(Code::UnknownName, span, fmt::format("{} could mean {}", quoted(written), list))
      .suggest("name its room too; the one that a sentence named is noun1 or noun2");
  return true;
}

NameTable::Match Context::findThingIn(RoomId room, std::string_view name, Viewpoint from) const {
  if (const auto shared = find(Space::Thing, fmt::format("{}.{}", module_.rooms[room].name, name), from)) return shared;
  const auto only = find(Space::Thing, name, from);
  return only && module_.things[ThingId(only->index)].home() == room ? only : NameTable::Match();
}

}  // namespace fabula::check
