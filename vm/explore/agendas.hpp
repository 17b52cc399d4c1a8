#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "vm/support/id.hpp"

namespace fabula::explore {

/// In which order arcs are worked on. Each later kind mostly finds its work done, or has it in fewer, larger pieces.
enum class Urgency : u8 {
  Midway,   ///< It goes on with a move that has begun, so that the next move can build on the whole of this one.
  Inner,    ///< Within a conversation, which is gone through before the world hears of it.
  Light,    ///< The whole move leaves the story's variables alone, as walking does.
  Visit,    ///< No arc, but a situation that may have more to learn.
  Ambient,  ///< The background goes its rounds while the player stands still.
  /// With a Spotlight, it puts an item down or fetches one. Once all of that is done the sets are simple again.
  Handling,
  Plain,
  Long,    ///< Into a cut.
  Astray,  ///< It leaves or finds an item outside its own room. After the story, that is done once for all of its acts.
  Lucky,   ///< The background strikes before the game has settled.
  Hasty,   ///< An input before the game has settled.
  Slack,   ///< From a zone in which a clock has time left: the same can be done without.
  Errand,  ///< What is Astray, on the way back from an ending, where timed puzzles are part of the story.
};

/// Work of one `kind` is done together: a move that can be made in many places, so that it adds to the sets once; all
/// that is astray of one item; or the walks from a situation that has grown.
struct Turn {
  Urgency urgency = Urgency::Plain;
  u32 kind = 0;
  friend auto operator<=>(const Turn&, const Turn&) = default;
};

/// Numbers that have work left, each once for each urgency.
class Agendas {
 public:
  void add(u32 id, Turn turn) {
    Level& level = levels_[static_cast<u8>(turn.urgency)];
    if (id >= level.queued.size()) level.queued.resize(id + 1);
    if (std::exchange(level.queued[id], 1) != 0) return;
    if (turn.urgency == Urgency::Light) {
      sweep_.emplace(turn.kind, id);
      return;
    }
    const bool byItem = turn.urgency == Urgency::Astray || turn.urgency == Urgency::Errand;
    const bool byMove =
        turn.urgency == Urgency::Plain || turn.urgency == Urgency::Inner || turn.urgency == Urgency::Handling;
    const u32 kind = byItem || byMove ? turn.kind : 0;
    if (kind >= level.byKind.size()) level.byKind.resize(kind + 1);
    // The newest is next, so that a chain of puzzles is followed to its end. An item is finished, then waits its turn.
    if (level.byKind[kind].empty())
      level.kinds.insert(byItem && kind != level.last ? level.kinds.begin() : level.kinds.end(), kind);
    level.byKind[kind].push_back(id);
  }

  /// Leaves what is less urgent than `until`.
  std::optional<u32> take(Urgency until = Urgency::Errand) {
    if (next_ == batch_.size() && !beginBatch(until)) return std::nullopt;
    levels_[static_cast<u8>(urgency_)].queued[batch_[next_]] = 0;
    return batch_[next_++];
  }
  /// Of what was taken last.
  Urgency urgency() const { return urgency_; }

 private:
  struct Level {
    std::deque<u32> kinds;
    std::vector<std::vector<u32>> byKind;
    std::vector<u8> queued;
    u32 last = kNone;
  };

  bool beginBatch(Urgency until) {
    const auto level = std::ranges::find_if(levels_, [](const Level& one) { return !one.kinds.empty(); });
    urgency_ = static_cast<Urgency>(level - levels_.begin());
    batch_.clear();
    next_ = 0;
    if (urgency_ > Urgency::Light && sweep()) return true;
    if (urgency_ > until) return false;
    if (urgency_ == Urgency::Handling) {
      // All at once, and in the same order in each room, so that the rooms go on sharing their sets.
      for (std::vector<u32>& ids : level->byKind) {
        batch_.insert(batch_.end(), ids.begin(), ids.end());
        ids.clear();
      }
      level->kinds.clear();
      return true;
    }
    batch_.swap(level->byKind[level->last = level->kinds.back()]);
    level->kinds.pop_back();
    return true;
  }

  /// Walking goes to and fro through the situations, which are numbered from the first room outwards. So what many
  /// rooms have gained is collected on the way in, and handed out on the way back.
  bool sweep() {
    if (sweep_.empty()) {
      swept_ = kNone;
      inwards_ = true;
      return false;
    }
    if (inwards_ ? sweep_.begin()->first > swept_ : sweep_.rbegin()->first < swept_) inwards_ = !inwards_;
    swept_ = (inwards_ ? std::prev(sweep_.upper_bound({swept_, kNone})) : sweep_.lower_bound({swept_, 0}))->first;
    for (auto at = sweep_.lower_bound({swept_, 0}); at != sweep_.end() && at->first == swept_; at = sweep_.erase(at))
      batch_.push_back(at->second);
    urgency_ = Urgency::Light;
    return true;
  }

  std::array<Level, static_cast<u8>(Urgency::Errand) + 1> levels_;
  Urgency urgency_ = Urgency::Midway;
  std::vector<u32> batch_;
  std::size_t next_ = 0;
  std::set<std::pair<u32, u32>> sweep_;  ///< What is Light, by its kind.
  u32 swept_ = kNone;
  bool inwards_ = true;
};

}  // namespace fabula::explore
