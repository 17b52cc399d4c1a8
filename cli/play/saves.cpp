#include "cli/play/player.hpp"

namespace fabula::cli {

void Player::save(Piece file) { refuse(file, "this build can't save a game"); }

void Player::load(Piece file) { refuse(file, "this build can't load a saved game"); }

}  // namespace fabula::cli
