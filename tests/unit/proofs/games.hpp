#pragma once

#include <cstdint>
#include <string>

namespace fabula::proofs {

/// The source of a small adventure game, the same on every machine. Every duration is a multiple of 500 ms, and
/// everything stands on one line, at 0, 50 or 100: half a second's walk apart.
std::string randomGame(std::uint64_t seed);
/// One that can also be lost for good, by another ending than `won`.
std::string randomGameWithDefeat(std::uint64_t seed);

}  // namespace fabula::proofs
