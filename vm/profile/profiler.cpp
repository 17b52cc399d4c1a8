#include <algorithm>
#include <numeric>

#include "vm/interpreter/probed.hpp"
#include "vm/profile/profile.hpp"

namespace fabula::profile {
namespace {

class Instrumenter final : public Profiler, private ProbedEngine, private FrameMeter {
 public:
  Instrumenter(std::shared_ptr<const Game> game, std::function<i64()> clock)
      : game_(std::move(game)), module_(game_->module()), clock_(std::move(clock)), lines_(module_.functions.size()) {
    listRows();
    for (int trial = 0; trial < 100; ++trial) {
      const i64 before = clock_();
      overhead_ = std::min(overhead_, std::max<i64>(clock_() - before, 0));
    }
  }

  Status drive(Runtime& runtime, Engine&) override {
    // Between two runs of the engine the scheduler may have replaced any frame.
    struct Bracket final : Engine {
      explicit Bracket(Instrumenter& owner) : self(owner) {}
      void run(Runtime& runtime) override {
        self.calls_.clear();
        self.depth_ = 0;
        self.ProbedEngine::run(runtime);
        self.turnTo(self.childOf(kRoot, kRuntime));
      }
      Instrumenter& self;
    } engine(*this);
    node_ = childOf(kRoot, kRuntime);
    line_ = nullptr;
    runtime.meter = this;
    now_ = &runtime.state.now;
    last_ = clock_();
    const Status status = fabula::run(runtime, engine);
    turnTo(node_);
    runtime.meter = nullptr;
    return status;
  }

  Profile result() const override {
    std::vector<Profile::Row> rows = rows_;
    std::vector<u64> totals(nodes_.size());
    for (std::size_t at = nodes_.size(); at-- > 1;) {
      const Node& node = nodes_[at];
      totals[node.parent] += totals[at] += node.time.own;
      rows[node.row].own += node.time.own;
      rows[node.row].calls += node.time.calls;
      rows[node.row].total += totals[at];
    }
    std::vector<u32> order(rows.size()), ranks(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](u32 row) { return rows[row].calls == 0 && rows[row].total == 0; });
    std::ranges::sort(order, {}, [&](u32 row) { return std::pair(~rows[row].own, row); });
    Profile profile{.lines = lineRows()};
    for (const u32 row : order) {
      ranks[row] = static_cast<u32>(profile.rows.size());
      profile.rows.push_back(rows[row]);
    }
    for (u32 at = 1; at < nodes_.size(); ++at) {
      if (nodes_[at].time.own == 0) continue;
      std::vector<u32>& chain = profile.stacks.emplace_back(Profile::Stack{.own = nodes_[at].time.own}).rows;
      for (u32 above = at; above != kRoot; above = nodes_[above].parent) chain.push_back(ranks[nodes_[above].row]);
      std::ranges::reverse(chain);
    }
    return profile;
  }

 private:
  static constexpr u32 kRoot = 0, kRuntime = 0;
  struct Time {
    u64 calls = 0, own = 0;
  };
  struct Node {
    u32 parent = kRoot, row = kNone;
    Time time;
    Micros lastFrame = -1;
    std::map<u32, u32> children;  ///< By row.
  };
  struct Call {
    FunctionId function;
    u32 node = kRoot;
    Time* line = nullptr;
  };

  void listRows() {
    rows_.push_back({"runtime", "(events, timers and frames)"});
    for (const ReaRule& rule : module_.reaRules) {
      constexpr std::array kWords{"RULE", "SPAWN", "REMOVE", "FIRE"};
      const std::string source = rule.source ? " " + module_.reaTypes[rule.source].name : "";
      rows_.push_back({"rule", kWords[static_cast<u8>(rule.kind)] + source, rule.location});
    }
    for (const ReaAction& action : module_.reaActions) rows_.push_back({"action", action.name, action.location});
    rowOf_.resize(module_.functions.size(), kNone);
    for (u32 at = 0; at < module_.reaRules.size(); ++at) {
      const ReaRule& rule = module_.reaRules[at];
      for (const ReaRule::Write& write : rule.writes) rowOf_[write.value] = 1 + at;
      for (const FunctionId argument : rule.arguments) rowOf_[argument] = 1 + at;
      if (rule.when) rowOf_[rule.when] = 1 + at;
    }
    std::map<std::pair<ClassId, u32>, u32> states;
    for (const FunctionId id : module_.functions.ids()) {
      using enum Function::Kind;
      const Function& function = module_.functions[id];
      if (rowOf_[id] != kNone) continue;
      rowOf_[id] = static_cast<u32>(rows_.size());
      const bool ofState = function.kind == StateInit || function.kind == StateLoop || function.kind == StateExit;
      if (!ofState || !function.owner || function.state == kNone) {
        const char* kind = function.native ? "native" : function.kind == Script ? "script" : "routine";
        rows_.push_back({kind, qualifiedName(module_, function), function.location});
      } else if (const auto [known, added] = states.try_emplace({function.owner, function.state}, rowOf_[id]); added) {
        const Class& type = module_.classes[function.owner];
        rows_.push_back(
            {"state", type.name + "." + type.states[function.state].name, type.states[function.state].location});
      } else {
        rowOf_[id] = known->second;
      }
    }
  }

  std::vector<Profile::Row> lineRows() const {
    std::map<std::pair<u32, u32>, Profile::Row> byPlace;
    for (const FunctionId id : lines_.ids()) {
      for (std::size_t at = 0; at < lines_[id].size(); ++at) {
        if (lines_[id][at].calls == 0) continue;
        const Location place = module_.functions[id].statements[at].location;
        Profile::Row& row =
            byPlace.try_emplace({place.file, place.line}, Profile::Row{"line", rows_[rowOf_[id]].name, place})
                .first->second;
        row.calls = std::max(row.calls, lines_[id][at].calls);
        row.total = row.own += lines_[id][at].own;
      }
    }
    std::multimap<u64, const Profile::Row*> dearestFirst;
    for (const auto& [place, row] : byPlace) dearestFirst.emplace(~row.own, &row);
    std::vector<Profile::Row> rows;
    for (const auto& [rank, row] : dearestFirst) rows.push_back(*row);
    return rows;
  }

  u32 childOf(u32 parent, u32 row) {
    if (const auto known = nodes_[parent].children.find(row); known != nodes_[parent].children.end())
      return known->second;
    u32 child = parent;
    while (child != kRoot && nodes_[child].row != row) child = nodes_[child].parent;
    if (child == kRoot) {
      child = static_cast<u32>(nodes_.size());
      nodes_.push_back({parent, row});
    }
    return nodes_[parent].children[row] = child;
  }

  void turnTo(u32 node, Time* line = nullptr) {
    const i64 now = clock_();
    const auto passed = static_cast<u64>(std::max<i64>(now - std::exchange(last_, now) - overhead_, 0));
    nodes_[std::exchange(node_, node)].time.own += passed;
    if (Time* left = std::exchange(line_, line)) left->own += passed;
  }

  /// Only the top frames can have changed since the last instruction.
  void follow(const std::vector<Frame>& frames, bool begins) {
    if (calls_.size() >= frames.size()) calls_.resize(frames.size() - (begins ? 1 : 0));
    while (calls_.size() < frames.size()) {
      const FunctionId function = frames[calls_.size()].function;
      const u32 parent = calls_.empty() ? kRoot : calls_.back().node;
      calls_.push_back({function, rowOf_.has(function) ? childOf(parent, rowOf_[function]) : parent});
    }
    depth_ = frames.size();
    if (begins && rows_[nodes_[calls_.back().node].row].kind != "rule") ++nodes_[calls_.back().node].time.calls;
    turnTo(calls_.back().node, calls_.back().line);
  }

  bool before(Runtime& runtime, Frame& frame, const Instruction& instruction) override {
    const std::vector<Frame>& frames = runtime.state.work.frames;
    const bool begins = frame.pc == 1 && !jumped_;
    if (begins || depth_ != frames.size()) follow(frames, begins);
    const Op op = instruction.op;
    jumped_ = op == Op::Loop || op == Op::Jump;
    if (op == Op::Statement) {
      std::vector<Time>& lines = lines_[frame.function];
      lines.resize(module_.functions[frame.function].statements.size());
      ++lines[instruction.a].calls;
      turnTo(node_, calls_.back().line = &lines[instruction.a]);
    } else if ((op == Op::Call || op == Op::CallMethod) && module_.functions[FunctionId(instruction.a)].native) {
      turnTo(childOf(node_, rowOf_[FunctionId(instruction.a)]), line_);
      ++nodes_[node_].time.calls;
      depth_ = 0;
    }
    return true;
  }

  /// A rule or an action has one call in a frame, however often that turns to it.
  void turnToEconomy(u32 row) {
    turnTo(childOf(kRoot, row));
    if (row != kRuntime && std::exchange(nodes_[node_].lastFrame, *now_) != *now_) ++nodes_[node_].time.calls;
  }
  void turnToRule(u32 rule) override { turnToEconomy(1 + rule); }
  void turnToAction(ReaActionId action) override {
    turnToEconomy(action ? static_cast<u32>(1 + module_.reaRules.size() + action.index) : kRuntime);
  }

  std::shared_ptr<const Game> game_;
  const Module& module_;
  std::function<i64()> clock_;
  i64 overhead_ = std::numeric_limits<i64>::max(), last_ = 0;
  std::vector<Profile::Row> rows_;
  Table<FunctionId, u32> rowOf_;
  std::vector<Node> nodes_{1};
  Table<FunctionId, std::vector<Time>> lines_;  ///< By statement.

  std::vector<Call> calls_;
  std::size_t depth_ = 0;  ///< Of the frames that `calls_` stands for, or 0 if they are to be looked at again.
  u32 node_ = kRoot;
  const Micros* now_ = nullptr;
  Time* line_ = nullptr;
  bool jumped_ = false;
};

}  // namespace

std::unique_ptr<Profiler> makeProfiler(std::shared_ptr<const Game> game, std::function<i64()> clock) {
  return std::make_unique<Instrumenter>(std::move(game), std::move(clock));
}

}  // namespace fabula::profile
