#include <algorithm>
#include <bit>
#include <set>

#include "vm/explore/search.hpp"
#include "vm/support/intrinsics.hpp"

namespace fabula::explore {
namespace {

/// Positions packed into words and compared exactly, numbered in the order of their coming.
class PositionStore {
 public:
  PositionStore(const Variables& variables, Account& memory) : memory_(memory) {
    u32 used = 32;  // The situation.
    for (u32 variable = 0; variable < variables.size(); ++variable) {
      const auto bits = static_cast<u32>(std::bit_width(variables.mostValues(variable) - 1));
      if (used + bits > 64 || used == 64) {
        ++words_;
        used = 0;
      }
      fields_.push_back({words_ - 1, used, (u64{1} << bits) - 1});
      used += bits;
    }
  }

  u32 size() const { return size_; }
  u32 words() const { return words_; }
  u32 situation(u32 id) const { return static_cast<u32>(key(id)[0]); }
  const u64* key(u32 id) const { return keys_.data() + std::size_t{id} * words_; }

  void unpack(u32 id, Position& position) const {
    const u64* words = key(id);
    position.situation = static_cast<u32>(words[0]);
    u32* value = position.values.data();
    for (const Field& field : fields_) *value++ = static_cast<u32>(words[field.word] >> field.shift & field.mask);
  }

  /// None if it isn't there.
  u32 find(const Position& position) const {
    std::vector<u64> words(words_);
    Facts facts;
    for (u32 variable = 0; variable < fields_.size(); ++variable)
      facts.push_back({variable, position.values[variable]});
    apply(position.situation, facts, words.data());
    return table_[slotOf(words.data(), hash(words.data()))].id;
  }

  void apply(u32 situation, const Facts& writes, u64* words) const {
    words[0] = words[0] >> 32 << 32 | situation;
    for (const Fact& fact : writes) {
      const Field& field = fields_[fact.variable];
      words[field.word] = (words[field.word] & ~(field.mask << field.shift)) | u64{fact.value} << field.shift;
    }
  }

  u64 hash(const u64* words) const {
    u64 hash = 0;
    for (u32 word = 0; word < words_; ++word) hash = mixHash(hash, words[word]);
    return mixHash(hash, 0);
  }

  /// Has the memory that an `insert` will look at fetched meanwhile.
  void expect(u64 hashed) const {
    if (!table_.empty()) prefetch(&table_[hashed & (table_.size() - 1)]);
  }

  u32 insert(const u64* words, u64 hashed) {
    if (std::size_t{size_} * 2 >= table_.size()) grow();
    const std::size_t at = slotOf(words, hashed);
    if (table_[at].id != kNone) return table_[at].id;
    memory_.reserve(keys_, words_);
    keys_.insert(keys_.end(), words, words + words_);
    table_[at] = {size_, static_cast<u32>(hashed >> 32)};
    return size_++;
  }

 private:
  struct Field {
    u32 word, shift;
    u64 mask;
  };
  struct Entry {
    u32 id = kNone, tag = 0;
  };

  std::size_t slotOf(const u64* words, u64 hashed) const {
    std::size_t at = hashed & (table_.size() - 1);
    while (table_[at].id != kNone &&
           (table_[at].tag != hashed >> 32 || !std::equal(words, words + words_, key(table_[at].id))))
      at = (at + 1) & (table_.size() - 1);
    return at;
  }

  void grow() {
    const std::size_t size = std::max<std::size_t>(table_.size() * 2, 256);
    memory_.take((size - table_.size()) * sizeof(Entry));
    table_.assign(size, {});
    for (u32 id = 0; id < size_; ++id) {
      const u64 hashed = hash(key(id));
      std::size_t at = hashed & (size - 1);
      while (table_[at].id != kNone) at = (at + 1) & (size - 1);
      table_[at] = {id, static_cast<u32>(hashed >> 32)};
    }
  }

  Account& memory_;
  std::vector<Field> fields_;
  u32 words_ = 1;
  u32 size_ = 0;
  std::vector<u64> keys_;
  std::vector<Entry> table_;
};

class OneByOne final : public Search {
 public:
  OneByOne(Model& model, u64 most)
      : model_(model),
        budget_(model.stepper().budget()),
        memory_(budget_),
        most_(most),
        store_(model.stepper().variables(), memory_),
        position_(model.start()) {}

  void explore() override {
    keys_.assign(store_.words(), 0);
    store_.insert(keys_.data(), store_.hash(keys_.data()));
    reached_ = {true};
    // Dice can make a few positions cost as much as a great many.
    constexpr u64 kMostRunsEach = 3;
    const u64 runsBefore = budget_.progress.movesRun;
    for (u32 id = 0; id < store_.size(); ++id) {
      forEachSuccessor(id, [&](const Successor& next) {
        memory_.reserve(edges_, 1);
        edges_.push_back(next.id << kFlagBits | next.flags);
      });
      memory_.reserve(firstEdge_, 1);
      firstEdge_.push_back(static_cast<u32>(edges_.size()));
      budget_.progress.positions = id;
      if (store_.size() > most_ || (budget_.progress.movesRun - runsBefore) / kMostRunsEach > most_)
        throw Stop{Stop::Cause::TooLarge, "there are too many positions"};
      if (edges_.size() > kNone / 2 || store_.size() > kNone >> (kFlagBits + 1))
        throw Stop{Stop::Cause::Exhausted, "there are too many positions"};
    }
  }

  bool reached(u32 situation) const override { return situation < reached_.size() && reached_[situation]; }

  double positions() override {
    PositionStore distinct(model_.stepper().variables(), memory_);
    double count = 0;
    for (u32 id = 0; id < store_.size(); ++id) {
      const u32 situation = store_.situation(id), control = model_.controlOf(situation);
      if (!model_.isPosition(situation)) continue;
      if (model_.situationsAt(control).size() == 1) {
        ++count;
        continue;
      }
      keys_.assign(store_.key(id), store_.key(id) + store_.words());
      distinct.apply(control, {}, keys_.data());
      distinct.insert(keys_.data(), distinct.hash(keys_.data()));
    }
    return count + distinct.size();
  }

  Guide toward(const ControlTest& target, Ways ways) override {
    if (ways == Ways::First) return nullptr;
    if (ways == Ways::Sure && !model_.isDeterminate()) return bySets().toward(target, ways);
    std::vector<bool> wanted;
    for (u32 situation = 0; situation < model_.situationCount(); ++situation)
      wanted.push_back(target(model_.control(situation)));
    return guideBy(measure([&](u32 id) { return wanted[store_.situation(id)]; },
                           [ways](u32, u32, u32 flags) { return ways != Ways::Calm || (flags & kNotCalm) == 0; },
                           model_.isDeterminate()));
  }

  Guide towardWinning() override {
    return toward([](const Control& control) { return control.won; }, Ways::Any);
  }
  bool isSurelyAlive(const Position& position) override { return model_.isDeterminate() && !isDead(position); }

  bool isDead(const Position& position) override {
    const u32 id = store_.find(position);
    return id != kNone && !alive()[id];
  }

  std::vector<u32> fatalMoves() override {
    for (u32 id = 0; id < store_.size(); ++id) {
      if (!isDeadEnd(id)) continue;
      findFatalEdges();
      break;
    }
    std::vector<u32> moves;
    for (const auto& [move, edges] : fatal_) moves.push_back(move);
    return moves;
  }

  Guide towardDeadEnd(u32 fatalMove, Ways ways) override {
    const std::set<std::pair<u32, u32>>& fatal = fatal_.at(fatalMove);
    if (ways == Ways::First || ways == Ways::Sure) return nullptr;
    const auto follows = [&](u32 from, u32 to, u32 flags) {
      if (alive()[to]) return ways != Ways::Calm || (flags & kNotCalm) == 0;
      return alive()[from] ? fatal.contains({from, to}) : (flags & kSettling) != 0;
    };
    const Guide guide = guideBy(measure([&](u32 id) { return isDeadEnd(id); }, follows, model_.isDeterminate()));
    // Several moves may have the one effect.
    return [this, guide, fatalMove, &fatal](const Position& position) {
      std::optional<Hint> hint = guide(position);
      const u32 id = store_.find(position);
      const auto edge = fatal.lower_bound({id, 0});
      if (hint && edge != fatal.end() && edge->first == id) hint->move = fatalMove;
      return hint;
    };
  }

  std::optional<u32> unproven() override {
    for (u32 id = 0; id < store_.size(); ++id) {
      if (isDeadEnd(id)) return store_.situation(id);
    }
    return model_.isDeterminate() ? std::nullopt : bySets().unproven();
  }

 private:
  /// An edge holds these below its position.
  enum Flag : u32 { kNotCalm = 1, kSettling = 2, kCommand = 4 };
  static constexpr u32 kFlagBits = 3;

  struct Successor {
    u32 id = 0, move = 0, flags = 0;
    u64 hash = 0;
  };
  struct Distance {
    u32 rank = kNone, next = kNone;
  };
  using Distances = std::vector<Distance>;

  template <class Visit>
  void forEachSuccessor(u32 id, const Visit& visit) {
    store_.unpack(id, position_);
    const std::span<Model::Way> ways = model_.ways(position_.situation);
    budget_.spend(20 + static_cast<i64>(ways.size()));
    const u32 words = store_.words();
    const bool atRest = model_.isPosition(position_.situation);
    successors_.clear();
    keys_.clear();
    for (Model::Way& way : ways) {
      const Model::Node& leaf = model_.leaf(way.tree, position_.values);
      for (u32 at = leaf.firstRule; at < leaf.endRule; ++at) {
        const Rule& rule = model_.rules()[at];
        const Move& move = model_.move(rule.move);
        const u32 flags = atRest                                          ? kCommand
                          : isHasty(model_, position_.situation, move)    ? kNotCalm | kCommand
                          : isLucky(model_, position_.situation, move)    ? kNotCalm | kSettling
                          : isSettling(model_, position_.situation, move) ? kSettling
                                                                          : 0U;
        for (std::size_t outcome = 0; outcome < rule.outcomes.size(); ++outcome) {
          keys_.insert(keys_.end(), store_.key(id), store_.key(id) + words);
          u64* key = keys_.data() + keys_.size() - words;
          store_.apply(model_.target(way, rule.exits[outcome]), rule.outcomes[outcome].writes, key);
          store_.expect(successors_.emplace_back(Successor{0, rule.move, flags, store_.hash(key)}).hash);
        }
      }
    }
    reached_.resize(model_.situationCount());
    for (std::size_t at = 0; at < successors_.size(); ++at) {
      Successor& next = successors_[at];
      next.id = store_.insert(&keys_[at * words], next.hash);
      reached_[static_cast<u32>(keys_[at * words])] = true;
      if (next.id != id) visit(next);
    }
  }

  u32 expanded() const { return static_cast<u32>(firstEdge_.size() - 1); }

  void reverseEdges() {
    if (!firstSource_.empty()) return;
    memory_.take((u64{firstEdge_.back()} + 4 * u64{store_.size()}) * sizeof(u32));
    firstSource_.resize(store_.size() + 1);
    sources_.resize(firstEdge_.back());
    for (u32 at = 0; at < firstEdge_.back(); ++at) ++firstSource_[edges_[at] >> kFlagBits];
    for (u32 id = 1; id <= store_.size(); ++id) firstSource_[id] += firstSource_[id - 1];
    for (u32 id = expanded(); id-- > 0;) {
      for (u32 at = firstEdge_[id]; at < firstEdge_[id + 1]; ++at)
        sources_[--firstSource_[edges_[at] >> kFlagBits]] = id << kFlagBits | (edges_[at] & ((1 << kFlagBits) - 1));
    }
  }

  /// Ranks the positions by the commands that it takes to get from them to a target.
  template <class IsTarget, class Follows>
  Distances measure(const IsTarget& isTarget, const Follows& follows, bool untilStart) {
    reverseEdges();
    Distances distances(store_.size());
    std::vector<u32> now, later;
    std::vector<u8> queued(store_.size());
    for (u32 id = 0; id < store_.size(); ++id) {
      if (isTarget(id)) now.push_back(id);
    }
    for (const u32 id : now) queued[id] = 2;
    for (u32 rank = 0; !now.empty() && !(untilStart && distances[0].rank != kNone); now = std::exchange(later, {})) {
      for (std::size_t next = 0; next < now.size(); ++next) {
        const u32 id = now[next];
        if (distances[id].rank != kNone) continue;
        distances[id].rank = rank++;
        queued[id] = 2;
        budget_.spend(5);
        for (u32 at = firstSource_[id]; at < firstSource_[id + 1]; ++at) {
          const u32 from = sources_[at] >> kFlagBits;
          const u8 urgency = (sources_[at] & kCommand) != 0 ? 1 : 2;
          if (queued[from] >= urgency || !follows(from, id, sources_[at])) continue;
          queued[from] = urgency;
          distances[from].next = id;
          (urgency == 1 ? later : now).push_back(from);
        }
      }
      for (const u32 id : later) queued[id] = 2;
    }
    return distances;
  }

  Guide guideBy(Distances all) {
    return [this, distances = std::move(all)](const Position& position) -> std::optional<Hint> {
      u32 id = store_.find(position);
      // A failure has no values.
      if (model_.control(position.situation).kind == Control::Kind::Failed) {
        for (id = 0; id < distances.size() && store_.situation(id) != position.situation;) ++id;
      }
      if (id >= distances.size() || distances[id].rank == kNone) return std::nullopt;
      Hint hint{distances[id].rank};
      if (distances[id].next == kNone) return hint;
      u32 flags = 0;
      forEachSuccessor(id, [&](const Successor& next) {
        if (next.id == distances[id].next && (hint.move == kNone || (next.flags & kNotCalm) < (flags & kNotCalm))) {
          flags = next.flags;
          hint.move = next.move;
        }
      });
      return hint;
    };
  }

  const std::vector<bool>& alive() {
    if (alive_.empty()) {
      const auto hasWon = [&](u32 id) { return model_.control(store_.situation(id)).won; };
      for (const Distance& distance : measure(
               hasWon, [](u32, u32, u32) { return true; }, false))
        alive_.push_back(distance.rank != kNone);
    }
    return alive_;
  }
  bool isDeadEnd(u32 id) { return !alive()[id] && model_.mustLeadOn(store_.situation(id)); }

  void findFatalEdges() {
    const Distances doomed =
        measure([&](u32 id) { return isDeadEnd(id); },
                [&](u32 from, u32, u32 flags) { return !alive()[from] && (flags & kSettling) != 0; }, false);
    const auto isDoomed = [&](u32 edge) { return doomed[edge >> kFlagBits].rank != kNone; };
    for (u32 id = 0; id < store_.size(); ++id) {
      if (!alive()[id] || std::none_of(&edges_[0] + firstEdge_[id], &edges_[0] + firstEdge_[id + 1], isDoomed))
        continue;
      forEachSuccessor(id, [&](const Successor& next) {
        if (doomed[next.id].rank != kNone && fatal_[next.move].emplace(id, next.id).second) memory_.take(48);
      });
    }
  }

  /// For what depends on the timing.
  Search& bySets() {
    if (!bySets_) {
      bySets_ = searchBySets(model_);
      bySets_->explore();
    }
    return *bySets_;
  }

  Model& model_;
  Budget& budget_;
  Account memory_;
  u64 most_;
  PositionStore store_;
  Position position_;                  ///< The one that is being expanded,
  std::vector<Successor> successors_;  ///< with its successors,
  std::vector<u64> keys_;              ///< and their keys.
  std::vector<u32> firstEdge_{0}, edges_, firstSource_, sources_;
  std::vector<bool> reached_, alive_;
  std::map<u32, std::set<std::pair<u32, u32>>> fatal_;  ///< By move.
  std::unique_ptr<Search> bySets_;
};

}  // namespace

std::unique_ptr<Search> searchOneByOne(Model& model, u64 most) { return std::make_unique<OneByOne>(model, most); }

}  // namespace fabula::explore
