#include "compiler/text/tracing.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <unordered_map>

#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"

namespace fabula::lines {
namespace {

using Row = std::vector<u32>;
/// Sorted hashes.
using Features = std::vector<u64>;

/// A line is compared with at most so many others for its words, and a longer gap isn't compared line by line.
constexpr std::size_t kMostCandidates = 48;
/// In percent of the letter pairs in two lines: a rewording among new neighbours shares at least this.
constexpr u32 kResembles = 40;

u64 combined(u64 hash, std::string_view text) {
  return hash * 0x9E3779B97F4A7C15 + std::hash<std::string_view>{}(text);
}

Features sorted(Features features) {
  std::ranges::sort(features);
  return features;
}

/// In scripts that have no spaces, each sign counts as a word.
Features wordsOf(std::string_view written) {
  constexpr char32_t kThai = 0xE00, kGeorgian = 0x10A0, kIdeographs = 0x2E80, kHangul = 0xAC00;
  const std::string text = foldCase(written);
  Features words;
  std::size_t begin = 0;
  for (std::size_t at = 0; at <= text.size();) {
    const auto [sign, length] = at < text.size() ? utf8::decode(text, at) : utf8::Decoded{' ', 1};
    const bool letter = sign < 0x80 ? (sign >= '0' && sign <= '9') || (sign >= 'a' && sign <= 'z')
                                    : utf8::isLetter(sign) || utf8::continuesName(sign);
    const bool alone = (sign >= kThai && sign < kGeorgian) || (sign >= kIdeographs && sign < kHangul);
    if (!letter || alone) {
      if (at > begin) words.push_back(combined(0, std::string_view(text).substr(begin, at - begin)));
      if (letter) words.push_back(sign);
      begin = at + length;
    }
    at += std::max(length, 1U);
  }
  return sorted(std::move(words));
}

Features pairsOf(std::string_view written) {
  const std::string text = foldCase(written);
  Features pairs;
  for (std::size_t at = 1; at < text.size(); ++at)
    pairs.push_back(static_cast<u8>(text[at - 1]) << 8 | static_cast<u8>(text[at]));
  return sorted(std::move(pairs));
}

std::size_t shared(const Features& a, const Features& b) {
  std::size_t count = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const u64 left = a[i], right = b[j];
    count += left == right;
    i += left <= right;
    j += right <= left;
  }
  return count;
}

u32 percentShared(const Features& a, const Features& b) {
  return a.empty() || b.empty() ? 0 : static_cast<u32>(200 * shared(a, b) / (a.size() + b.size()));
}

/// Goes from the strongest evidence to the weakest: the same text, then most of the same words, then the same place.
class Tracer {
 public:
  Tracer(std::span<const Trace> old, std::span<const Trace> now, Row& origins)
      : old_(old), now_(now), origins_(origins), images_(old.size(), kNone) {
    for (u32 at = 0; at < now.size(); ++at) {
      if (origins[at] != kNone) images_[origins[at]] = at;
    }
  }

  void run() {
    pairEqual(kScript | kSpeaker, Copies::One);
    followRenames();
    pairEqual(kScript | kSpeaker, Copies::AsMany);
    pairEqual(kSpeaker, Copies::One);
    followRenames();
    pairEqualNeighbours();
    for (const int key : {kScript | kSpeaker, +kScript, +kSpeaker, 0}) pairEqual(key, Copies::Any);
    followRenames();
    pairByWords();
    followRenames();
    for (const bool forwards : {true, false, true}) pairInPlace(forwards);
  }

 private:
  enum Key { kScript = 1, kSpeaker = 2, kPlace = 4 };
  enum class Copies : u8 { One, AsMany, Any };
  struct Rows {
    Row old, now;
  };
  struct Candidate {
    u32 score, old, now;
  };

  bool areFree(u32 old, u32 now) const { return images_[old] == kNone && origins_[now] == kNone; }
  void pair(u32 old, u32 now) {
    images_[old] = now;
    origins_[now] = old;
  }
  void pairBestFirst(std::vector<Candidate>& candidates) {
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    for (const Candidate& each : candidates) {
      if (areFree(each.old, each.now)) pair(each.old, each.now);
    }
  }

  /// What an old line's script is called now.
  std::string_view scriptOf(u32 old) const {
    const auto found = renames_.find(old_[old].script);
    return found != renames_.end() ? found->second : old_[old].script;
  }

  /// A script that is gone has become the new one that has most of its lines.
  void followRenames() {
    std::unordered_map<std::string_view, u8> sides;
    for (const Trace& line : old_) sides[line.script] |= 1;
    for (const Trace& line : now_) sides[line.script] |= 2;
    std::map<std::pair<std::string_view, std::string_view>, u32> votes;
    for (u32 old = 0; old < old_.size(); ++old) {
      if (images_[old] == kNone || sides[old_[old].script] != 1) continue;
      if (const std::string_view script = now_[images_[old]].script; sides[script] == 2)
        ++votes[{old_[old].script, script}];
    }
    std::unordered_map<std::string_view, u32> most;
    for (const auto& [names, count] : votes) {
      if (count <= most[names.first]) continue;
      most[names.first] = count;
      renames_[names.first] = names.second;
    }
  }

  void pairEqual(int key, Copies copies) {
    const auto keyOf = [&](const Trace& line, std::string_view script) {
      return combined(combined(combined(0, line.text), key & kScript ? script : ""),
                      key & kSpeaker ? line.speaker : "");
    };
    // A line's place is the last known line before it.
    std::unordered_map<u64, Rows> groups;
    for (u32 old = 0, place = 0; old < old_.size(); ++old) {
      if (images_[old] == kNone) groups[keyOf(old_[old], scriptOf(old)) + place].old.push_back(old);
      if (images_[old] != kNone && (key & kPlace) != 0) place = old + 1;
    }
    for (u32 now = 0, place = 0; now < now_.size() && !groups.empty(); ++now) {
      if (origins_[now] == kNone) groups[keyOf(now_[now], now_[now].script) + place].now.push_back(now);
      if (origins_[now] != kNone && (key & kPlace) != 0) place = origins_[now] + 1;
    }
    for (const auto& [hash, rows] : groups) {
      if (copies != Copies::Any &&
          (rows.old.size() != rows.now.size() || (copies == Copies::One && rows.old.size() > 1)))
        continue;
      // Copies whose number is the same may have changed places all the same.
      if (copies == Copies::AsMany && !keepNeighbours(rows)) continue;
      for (std::size_t at = 0; at < std::min(rows.old.size(), rows.now.size()); ++at) pair(rows.old[at], rows.now[at]);
    }
  }

  bool keepNeighbours(const Rows& rows) const {
    for (std::size_t at = 0; at < rows.old.size(); ++at) {
      if (neighboursKept(rows.old[at], rows.now[at]) == 0) return false;
    }
    return true;
  }

  u32 neighboursKept(u32 old, u32 now) const {
    return u32{old > 0 && now > 0 && images_[old - 1] == now - 1} +
           u32{old + 1 < old_.size() && images_[old + 1] == now + 1};
  }

  /// Of several equal lines, the one beside a known line is the one that was beside it.
  void pairEqualNeighbours() {
    for (const bool sameScript : {true, false}) {
      const auto follow = [&](u32 old, u32 now) {
        if (now < now_.size() && areFree(old, now) && old_[old].text == now_[now].text &&
            old_[old].speaker == now_[now].speaker && (!sameScript || scriptOf(old) == now_[now].script)) {
          pair(old, now);
        }
      };
      for (u32 old = 1; old < old_.size(); ++old) {
        if (images_[old - 1] != kNone && old_[old - 1].script == old_[old].script) follow(old, images_[old - 1] + 1);
      }
      for (auto old = static_cast<u32>(old_.size()); old-- > 1;) {
        if (images_[old] != kNone && old_[old - 1].script == old_[old].script) follow(old - 1, images_[old] - 1);
      }
      // What stays in its script hasn't moved to another.
      if (!sameScript) return;
      pairEqual(kScript | kSpeaker | kPlace, Copies::Any);
      pairEqual(kScript | kSpeaker, Copies::Any);
    }
  }

  void pairByWords() {
    std::vector<Features> words(now_.size());
    std::unordered_map<u64, Row> holders;
    for (u32 now = 0; now < now_.size(); ++now) {
      if (origins_[now] != kNone) continue;
      words[now] = wordsOf(now_[now].text);
      for (const u64 feature : searchKeys(words[now], now_[now].script)) holders[feature].push_back(now);
    }
    std::vector<Candidate> candidates;
    for (u32 old = 0; old < old_.size() && !holders.empty(); ++old) {
      if (images_[old] != kNone) continue;
      const Features own = wordsOf(old_[old].text);
      for (const u32 now : rarestHolders(holders, searchKeys(own, scriptOf(old)))) {
        // Most of its words stay, and they are no small part of the new line.
        const std::size_t both = shared(own, words[now]);
        if (2 * both <= own.size() || 3 * both < words[now].size()) continue;
        const u32 hints = 12 * u32{scriptOf(old) == now_[now].script} +
                          8 * u32{old_[old].speaker == now_[now].speaker} + 6 * neighboursKept(old, now);
        candidates.push_back({percentShared(own, words[now]) + hints, old, now});
      }
    }
    pairBestFirst(candidates);
  }

  /// Each word, and the script, which finds a line whose words are all common.
  static Features searchKeys(Features words, std::string_view script) {
    words.erase(std::unique(words.begin(), words.end()), words.end());
    words.push_back(combined(1, script));
    return words;
  }

  static Row rarestHolders(const std::unordered_map<u64, Row>& holders, const Features& keys) {
    std::vector<const Row*> rows;
    for (const u64 key : keys) {
      if (const auto found = holders.find(key); found != holders.end()) rows.push_back(&found->second);
    }
    std::ranges::sort(rows, {}, [](const Row* row) { return std::pair(row->size(), row->front()); });
    Row found;
    for (const Row* row : rows) {
      if (found.size() + row->size() <= kMostCandidates) found.insert(found.end(), row->begin(), row->end());
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  /// A gap is the unknown lines of a script that follow one known line, or that come before it.
  void pairInPlace(bool forwards) {
    std::map<std::pair<std::string_view, u32>, Rows> gaps;
    const auto scan = [&](std::size_t size, const auto& visit) {
      std::unordered_map<std::string_view, u32> known;
      for (u32 step = 0; step < size; ++step) visit(forwards ? step : static_cast<u32>(size) - 1 - step, known);
    };
    scan(old_.size(), [&](u32 old, auto& known) {
      u32& beside = known.try_emplace(scriptOf(old), kNone).first->second;
      if (images_[old] == kNone) return gaps[{scriptOf(old), beside}].old.push_back(old);
      if (now_[images_[old]].script == scriptOf(old)) beside = images_[old];
    });
    scan(now_.size(), [&](u32 now, auto& known) {
      u32& beside = known.try_emplace(now_[now].script, kNone).first->second;
      if (origins_[now] == kNone) return gaps[{now_[now].script, beside}].now.push_back(now);
      if (scriptOf(origins_[now]) == now_[now].script) beside = now;
    });
    for (auto& [place, gap] : gaps) pairWithin(gap);
  }

  void pairWithin(Rows& gap) {
    if (gap.old.empty() || gap.now.empty()) return;
    if (gap.old.size() != gap.now.size() && gap.old.size() <= kMostCandidates && gap.now.size() <= kMostCandidates) {
      std::vector<Features> pairs;
      for (const u32 now : gap.now) pairs.push_back(pairsOf(now_[now].text));
      std::vector<Candidate> candidates;
      for (const u32 old : gap.old) {
        const Features own = pairsOf(old_[old].text);
        for (std::size_t at = 0; at < pairs.size(); ++at) {
          if (const u32 score = percentShared(own, pairs[at]); score >= kResembles)
            candidates.push_back({score, old, gap.now[at]});
        }
      }
      pairBestFirst(candidates);
      if (!candidates.empty()) return;  // The next round looks at the smaller gaps that these leave.
    }
    // Another speaker with other words is another line.
    std::map<std::string_view, Rows> bySpeaker;
    for (const u32 old : gap.old) bySpeaker[old_[old].speaker].old.push_back(old);
    for (const u32 now : gap.now) bySpeaker[now_[now].speaker].now.push_back(now);
    for (const auto& [speaker, rows] : bySpeaker) {
      for (std::size_t at = 0; rows.old.size() == rows.now.size() && at < rows.old.size(); ++at)
        pair(rows.old[at], rows.now[at]);
    }
  }

  std::span<const Trace> old_, now_;
  Row& origins_;
  Row images_;
  std::unordered_map<std::string_view, std::string_view> renames_;
};

}  // namespace

void traceOrigins(std::span<const Trace> old, std::span<const Trace> now, std::vector<u32>& origins) {
  Tracer(old, now, origins).run();
}

}  // namespace fabula::lines
