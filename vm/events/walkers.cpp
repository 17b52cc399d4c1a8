#include "vm/events/walkers.hpp"

#include "vm/events/frames.hpp"
#include "vm/events/places.hpp"
#include "vm/events/waits.hpp"

namespace fabula {

void walkEntity(Runtime& runtime, Point target) {
  const Slot walker = currentSelf(runtime);
  if (!std::isfinite(target.x) || !std::isfinite(target.y)) throw ScriptError("WalkTo needs a finite point");
  if (runtime.find(walker) == nullptr && walker != runtime.state.work.activations.back().entity) failNoEntity(walker);
  std::map<Slot, EntityWalk>& walks = runtime.state.entities.walks;
  const TaskId id = suspend(runtime, Wait::EntityWalk);
  if (!id) return;
  if (const auto earlier = walks.find(walker); earlier != walks.end()) endWait(runtime, earlier->second.task);
  const Slot* fields = runtime.fieldsOf(*runtime.find(walker));
  const Point here = asPoint(fields + kPositionSlot);
  runtime.state.tasks.rows[id].walker = walker;
  walks[walker] = {id, here, target, here, runtime.state.now, asReal(fields[kSpeedSlot])};
  if (here == target) endWait(runtime, id);
}

void moveWalkers(Runtime& runtime, Micros before) {
  std::map<Slot, EntityWalk>& walks = runtime.state.entities.walks;
  for (auto next = walks.begin(); next != walks.end();) {
    auto& [walker, walk] = *next++;
    Slot* fields = runtime.fieldsOf(*runtime.find(walker));
    const Point here = asPoint(fields + kPositionSlot);
    const double speed = asReal(fields[kSpeedSlot]);
    if (here != walk.last || speed != walk.speed) walk = {walk.task, here, walk.to, here, before, speed};
    if (!(speed > 0)) continue;

    // From the walk's start each time, so that no error adds up and the frames' length doesn't matter.
    const Point way = walk.to - walk.from;
    const double total = length(way), covered = speed * static_cast<double>(runtime.state.now - walk.began) / 1e6;
    const bool arrived = !(covered < total - 1e-9);
    walk.last = arrived ? walk.to : walk.from + Point{way.x * covered / total, way.y * covered / total};
    storePoint(fields + kPositionSlot, walk.last);
    runtime.moved(walker);
    if (arrived) endWait(runtime, walk.task);
  }
}

}  // namespace fabula
