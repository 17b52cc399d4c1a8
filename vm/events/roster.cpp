#include "vm/events/roster.hpp"

namespace fabula {

void dropGaps(Entities& entities) {
  RankSet awake;
  u32 kept = 0, turn = 0, turnEnd = 0;
  for (u32 rank = 0; rank < entities.order.size(); ++rank) {
    const u32 row = entities.order[rank];
    if (row == 0) continue;
    if (entities.awake.contains(rank)) awake.insert(kept);
    turn += rank < entities.turn;
    turnEnd += rank < entities.turnEnd;
    entities.rows[row].rank = kept;
    entities.order[kept++] = row;
  }
  entities.order.resize(kept);
  entities.awake = std::move(awake);
  entities.gone = 0;
  entities.turn = turn;
  entities.turnEnd = turnEnd;
}

}  // namespace fabula
