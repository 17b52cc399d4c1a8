#include "compiler/lint/floor_parts.hpp"

#include <utility>

namespace fabula::linting {

FloorParts::FloorParts(const Room& room) : outline_(room.walkable, room.holes) {
  for (const Outline::Corner& corner : outline_.corners()) landmarks_.push_back({corner.at, kNone});
  // Those before `reached` have their part.
  for (u32 from = 0, reached = 0; from < landmarks_.size(); ++from) {
    if (from == reached) landmarks_[reached++].part = from;
    for (u32 to = reached; to < landmarks_.size(); ++to) {
      if (!outline_.clear(landmarks_[from].at, landmarks_[to].at)) continue;
      landmarks_[to].part = landmarks_[from].part;
      std::swap(landmarks_[to], landmarks_[reached++]);
    }
  }
}

u32 FloorParts::partOf(Point point) {
  for (const Landmark& landmark : landmarks_) {
    if (outline_.clear(point, landmark.at)) return landmark.part;
  }
  landmarks_.push_back({point, static_cast<u32>(landmarks_.size())});
  return landmarks_.back().part;
}

}  // namespace fabula::linting
