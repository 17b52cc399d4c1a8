#pragma once

#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compiler/syntax/grammar.hpp"

namespace fabula::syntax {

/// All that matters about the tokens read so far. It is one number, so any earlier point can be resumed for free.
using Situation = u32;

/// Follows a grammar's network token by token and builds nothing, so that recovery can try thousands of repairs.
class Recognizer {
 public:
  static constexpr Situation kRejected = 0;
  static constexpr Situation kTooDeep = 1;
  /// After Eof.
  static constexpr Situation kAccepted = 2;

  explicit Recognizer(Language language);

  Situation start(Entry entry);
  Situation step(Situation from, Tok kind);
  static bool alive(Situation situation) { return situation >= kAccepted; }
  TokenSet expected(Situation situation) const { return situations_[situation].expected; }
  /// Whether the word may be a name, though it is a keyword somewhere.
  bool canName(Tok kind) const { return network_.names.has(kind); }
  /// Its memory is bounded: past this point it should be given up.
  bool exhausted() const { return work_ > kMostWork; }

 private:
  static constexpr u64 kMostWork = 30'000'000;

  /// A state that takes tokens, and the calls that led to it.
  using Thread = std::pair<u32, u32>;

  struct Frame {
    u32 returnState = kNone;
    u32 caller = kNone;
    u32 depth = 0;
    /// Of the nearest few calls.
    u64 fingerprint = 0;
  };

  struct Row {
    const std::vector<Thread>* threads = nullptr;
    TokenSet expected;
    /// The steps that are known. Tokens that the same threads take share one.
    std::vector<std::pair<TokenSet, Situation>> steps;
  };

  u32 push(u32 caller, u32 returnState);
  /// Follows `pending`, last first, up to the states that take tokens.
  Situation close(std::vector<Thread> pending);

  Network network_;
  std::vector<Frame> frames_;
  std::unordered_map<u64, u32> frameIds_;
  std::vector<Row> situations_;
  std::map<std::vector<Thread>, Situation> situationIds_;
  u64 work_ = 0;
};

}  // namespace fabula::syntax
