#include <algorithm>
#include <bit>
#include <set>

#include "vm/explore/search.hpp"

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

  void apply(const Outcome& outcome, u64* words) const {
    words[0] = words[0] >> 32 << 32 | outcome.situation;
    for (const Fact& fact : outcome.writes) {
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
    if (!table_.empty()) __builtin_prefetch(&table_[hashed & (table_.size() - 1)]);
  }

  u32 insert(const u64* words, u64 hashed) {
    if (std::size_t{size_} * 2 >= table_.size()) grow();
    const auto tag = static_cast<u32>(hashed >> 32);
    std::size_t at = hashed & (table_.size() - 1);
    for (; table_[at].id != kNone; at = (at + 1) & (table_.size() - 1)) {
      if (table_[at].tag == tag && std::equal(words, words + words_, key(table_[at].id))) return table_[at].id;
    }
    memory_.reserve(keys_, words_);
    keys_.insert(keys_.end(), words, words + words_);
    table_[at] = {size_, tag};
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
  OneByOne(Model& model, Budget& budget, u64 most)
      : model_(model), budget_(budget), memory_(budget), most_(most), store_(model.stepper().variables(), memory_) {}

  void explore() override {
    keys_.assign(store_.words(), 0);
    store_.insert(keys_.data(), store_.hash(keys_.data()));
    origins_.push_back({});
    Position position = model_.start();
    for (u32 id = 0; id < store_.size(); ++id) {
      memory_.reserve(firstEdge_, 2);
      firstEdge_.push_back(static_cast<u32>(edges_.size()));
      forEachSuccessor(id, position, [&](u32, u32 next) {
        memory_.reserve(edges_, 1);
        edges_.push_back(next);
      });
      budget_.progress.positions = id;
      if (!model_.exact()) unsuited("timing matters");
      if (store_.size() > most_) unsuited("there are too many positions");
      if (edges_.size() > kNone / 2) throw Stop{Stop::Cause::Exhausted, "there are too many positions"};
    }
    firstEdge_.push_back(static_cast<u32>(edges_.size()));
  }

  bool reached(u32 situation) const override { return situation < firstIn_.size() && firstIn_[situation] != kNone; }
  double positions() override { return positions_; }

  std::optional<Replay> playTo(const std::vector<u32>& situations) override {
    u32 nearest = kNone;
    for (const u32 situation : situations) {
      if (reached(situation)) nearest = std::min(nearest, firstIn_[situation]);
    }
    return replayTo(nearest);
  }

  std::vector<DeadEnd> deadEnds(std::size_t most) override {
    findAlive();
    std::vector<DeadEnd> found;
    std::set<u32> fatalMoves;
    Position position = model_.start();
    for (u32 id = 0; id < store_.size() && fatalMoves.size() < most; ++id) {
      const auto first = edges_.begin() + firstEdge_[id], last = edges_.begin() + firstEdge_[id + 1];
      if (!alive_[id] || std::none_of(first, last, [&](u32 next) { return isDead(next); })) continue;
      forEachSuccessor(id, position, [&](u32 rule, u32 next) {
        if (!isDead(next) || fatalMoves.size() == most || !fatalMoves.insert(model_.rules()[rule].move).second) return;
        std::optional<Replay> play = replayTo(id);
        if (play && step(*play, rule)) found.push_back({std::move(*play)});
      });
    }
    return found;
  }

  std::optional<u32> unproven() override {
    findAlive();
    for (u32 id = 0; id < store_.size(); ++id) {
      if (isDead(id)) return store_.situation(id);
    }
    return std::nullopt;
  }

 private:
  struct Origin {
    u32 parent = kNone, rule = kNone;
  };

  template <class Visit>
  void forEachSuccessor(u32 id, Position& position, const Visit& visit) {
    store_.unpack(id, position);
    const std::span<Model::Tree> trees = model_.trees(position.situation);
    budget_.spend(20 + static_cast<i64>(trees.size()));
    const u32 words = store_.words();
    successors_.clear();
    keys_.clear();
    for (Model::Tree& tree : trees) {
      const Model::Node& leaf = model_.leaf(tree, position);
      for (u32 rule = leaf.firstRule; rule < leaf.endRule; ++rule) {
        keys_.insert(keys_.end(), store_.key(id), store_.key(id) + words);
        u64* key = keys_.data() + keys_.size() - words;
        store_.apply(model_.rules()[rule].outcomes.front(), key);
        store_.expect(successors_.emplace_back(rule, store_.hash(key)).second);
      }
    }
    memory_.reserve(origins_, successors_.size());
    for (std::size_t at = 0; at < successors_.size() && model_.exact(); ++at) {
      const u32 rule = successors_[at].first, next = store_.insert(&keys_[at * words], successors_[at].second);
      if (next == origins_.size()) note(next, store_.situation(next), {id, rule});
      if (next != id) visit(rule, next);
    }
  }

  void note(u32 id, u32 situation, Origin origin) {
    origins_.push_back(origin);
    if (situation >= firstIn_.size()) firstIn_.resize(situation + 1, kNone);
    firstIn_[situation] = std::min(firstIn_[situation], id);
    if (model_.situation(situation).isPosition()) ++positions_;
  }

  bool isDead(u32 id) const { return !alive_[id] && model_.situation(store_.situation(id)).isPosition(); }

  void findAlive() {
    if (!alive_.empty()) return;
    memory_.take((edges_.size() + 2 * firstEdge_.size()) * sizeof(u32));
    std::vector<u32> firstSource(store_.size() + 1), sources(edges_.size());
    for (const u32 next : edges_) ++firstSource[next];
    for (u32 id = 1; id <= store_.size(); ++id) firstSource[id] += firstSource[id - 1];
    for (u32 id = 0; id < store_.size(); ++id) {
      for (u32 at = firstEdge_[id]; at < firstEdge_[id + 1]; ++at) sources[--firstSource[edges_[at]]] = id;
    }
    std::vector<bool> alive(store_.size());
    std::vector<u32> pending;
    for (u32 id = 0; id < store_.size(); ++id) {
      alive[id] = mayWin(model_.situation(store_.situation(id)));
      if (alive[id]) pending.push_back(id);
    }
    for (std::size_t next = 0; next < pending.size(); ++next) {
      budget_.spend(5);
      for (u32 at = firstSource[pending[next]]; at < firstSource[pending[next] + 1]; ++at) {
        if (alive[sources[at]]) continue;
        alive[sources[at]] = true;
        pending.push_back(sources[at]);
      }
    }
    alive_ = std::move(alive);
  }

  bool step(Replay& play, u32 rule) const {
    return play.step(model_.rules()[rule], [](const Position&) { return true; });
  }

  std::optional<Replay> replayTo(u32 id) const {
    std::vector<u32> rules;
    for (; id != 0; id = origins_[id].parent) rules.push_back(origins_[id].rule);
    Replay play(model_);
    for (; !rules.empty(); rules.pop_back()) {
      if (!step(play, rules.back())) return std::nullopt;
    }
    return play;
  }

  Model& model_;
  Budget& budget_;
  Account memory_;
  u64 most_;
  PositionStore store_;
  std::vector<std::pair<u32, u64>> successors_;  ///< Of one position: each rule, and the hash of its key in `keys_`.
  std::vector<u64> keys_;
  std::vector<Origin> origins_;
  std::vector<u32> firstEdge_, edges_;
  std::vector<u32> firstIn_;  ///< For each situation, the nearest position.
  std::vector<bool> alive_;
  u32 positions_ = 0;
};

}  // namespace

std::unique_ptr<Search> searchOneByOne(Model& model, Budget& budget, u64 most) {
  return std::make_unique<OneByOne>(model, budget, most);
}

}  // namespace fabula::explore
