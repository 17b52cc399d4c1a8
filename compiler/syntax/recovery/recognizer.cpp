#include "compiler/syntax/recovery/recognizer.hpp"

#include <algorithm>

namespace fabula::syntax {
namespace {

/// Two threads in one state, whose nearest calls agree this far, differ only in how they resolve an ambiguity. The
/// parser takes the first, so the other is dropped, which keeps situations small.
constexpr int kFramesCompared = 6;

}  // namespace

Recognizer::Recognizer(Language language)
    : network_(Grammar::of(language).network()), frames_(1), situations_(kAccepted + 1) {}

Situation Recognizer::start(Entry entry) { return close({{network_.starts[static_cast<u8>(entry)], 0}}); }

u32 Recognizer::push(u32 caller, u32 returnState) {
  auto [found, isNew] = frameIds_.try_emplace(u64{caller} << 32 | returnState, static_cast<u32>(frames_.size()));
  if (!isNew) return found->second;
  u64 fingerprint = returnState;
  u32 frame = caller;
  for (int count = 1; count < kFramesCompared && frame != 0; ++count, frame = frames_[frame].caller) {
    fingerprint = fingerprint * 1'000'003 + frames_[frame].returnState;
  }
  frames_.push_back({returnState, caller, frames_[caller].depth + 1, fingerprint});
  return found->second;
}

Situation Recognizer::close(std::vector<Thread> pending) {
  std::vector<Thread> threads;
  TokenSet expected;
  while (!pending.empty()) {
    const u32 id = pending.back().first;
    const u32 frame = pending.back().second;
    pending.pop_back();
    ++work_;
    const Network::State& state = network_.states[id];
    if (state.callee != kNone) {
      if (frames_[frame].depth + 1 >= kMaxRuleDepth) return kTooDeep;
      pending.emplace_back(state.callee, push(frame, state.next));
    } else if (state.next != kNone) {
      auto same = [&](Thread other) {
        return other.first == id && frames_[other.second].fingerprint == frames_[frame].fingerprint;
      };
      if (std::none_of(threads.begin(), threads.end(), same)) threads.emplace_back(id, frame);
      expected |= state.tokens;
    } else if (!state.branches.empty()) {
      for (auto branch = state.branches.rbegin(); branch != state.branches.rend(); ++branch)
        pending.emplace_back(*branch, frame);
    } else if (frame != 0) {
      pending.emplace_back(frames_[frame].returnState, frames_[frame].caller);
    }
  }
  if (threads.empty()) return kAccepted;
  auto [found, isNew] = situationIds_.try_emplace(std::move(threads), static_cast<Situation>(situations_.size()));
  if (isNew) situations_.push_back({&found->first, expected});
  return found->second;
}

Situation Recognizer::step(Situation from, Tok kind) {
  const Row& row = situations_[from];
  if (!row.expected.has(kind)) return kRejected;
  for (const auto& [kinds, next] : row.steps) {
    if (kinds.has(kind)) return next;
  }
  TokenSet alike = row.expected;
  std::vector<Thread> moved;
  u32 firstFrame = kNone;
  for (auto [id, frame] : *row.threads) {
    const Network::State& state = network_.states[id];
    if (!state.tokens.has(kind)) {
      alike.remove(state.tokens);
      continue;
    }
    alike.keep(state.tokens);
    if (firstFrame == kNone) firstFrame = frame;
    // An `else` belongs to the nearest statement that can take it.
    if (kind != Tok::Else || frame == firstFrame) moved.emplace_back(state.next, frame);
  }
  std::reverse(moved.begin(), moved.end());
  Situation next = close(std::move(moved));
  situations_[from].steps.emplace_back(alike, next);
  return next;
}

}  // namespace fabula::syntax
