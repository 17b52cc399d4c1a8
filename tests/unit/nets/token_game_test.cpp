// Plays random scripts twice: on the VM, and as the token game on their nets. The game knows nothing of controllers. It
// fires the transition that an input stands for, and then any that is enabled, at random, until only waits are.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "compiler/driver/driver.hpp"
#include "vm/analysis/net.hpp"
#include "vm/machine/machine.hpp"

namespace fabula {
namespace {

using Kind = Net::Transition::Kind;

/// Each wait has an event or a walker of its own, and each branch begins with one. So one input moves one token, and
/// the order in which the VM runs things, of which a net says nothing, doesn't matter. Each statement that the token
/// game must remember or answer stands on a line of its own.
class Author {
 public:
  explicit Author(std::mt19937& random) : random_(random) {}

  std::string game() {
    const std::string body = sequence(3, false);
    return fmt::format("var lit = {}\nroom hall {{ {} }}\nscript s on event \"go\" {{ {} }}\n{}", below(2) == 0, cast_,
                       body, stoppers_);
  }

 private:
  u32 below(u32 count) { return static_cast<u32>(random_() % count); }

  std::string wait() {
    const int number = waits_++;
    if (below(6) == 0) {
      stoppers_ += fmt::format("script sub{0} {{ waitEvent(\"e{0}\") }}\n", number);
      return fmt::format("run(sub{})", number);
    }
    if (below(3) != 0) return fmt::format("waitEvent(\"e{}\")", number);
    cast_ += fmt::format("character c{} ", number);
    stoppers_ += fmt::format("script stop{0} on event \"stop{0}\" {{ setPosition(c{0}, 0, 0) }}\n", number);
    return fmt::format("walkToPos(c{}, 1000000, {})", number, ++logs_);
  }

  std::string sequence(int depth, bool inLoop) {
    std::string text;
    for (u32 count = 1 + below(2); count > 0; --count)
      text += statement(depth, inLoop) + fmt::format(" log({}) ", ++logs_);
    return text;
  }

  std::string branch(int depth, bool inLoop) {
    const std::string first = wait();
    return first + ' ' + (below(3) == 0 ? "" : sequence(depth - 1, inLoop));
  }

  std::string parallel(const std::string& controller, int depth, bool inLoop) {
    std::string text = controller + " { ";
    for (u32 count = 1 + below(3); count > 0; --count) text += "Seq { " + branch(depth, inLoop) + "} ";
    return text + '}';
  }

  std::string choice(int depth, bool inLoop) {
    std::string text = "\nChoose { ";
    for (u32 count = 1 + below(3); count > 0; --count) {
      text += fmt::format("option \"o{}\" do Seq {{ ", ++logs_);
      text += sequence(depth - 1, inLoop) + "} ";
    }
    return text + '}';
  }

  std::string cycle(int depth, bool inLoop) {
    std::string text = "\nCycle { ";
    for (u32 count = 1 + below(3); count > 0; --count) text += "Seq { " + sequence(depth - 1, inLoop) + "} ";
    return text + '}';
  }

  std::string statement(int depth, bool inLoop) {
    switch (depth <= 0 ? below(3) : below(14)) {
      case 0: return inLoop ? "break" : below(3) == 0 ? "return" : wait();
      case 1:
      case 2: return wait();
      case 3: return parallel("All", depth, inLoop);
      case 4:
      case 5: return parallel("Race", depth, inLoop);
      // In a Loop an Any can leave any number of tokens behind, which a net can't count down to zero.
      case 6:
      case 7: return parallel(inLoop ? "All" : "Any", depth, inLoop);
      case 8: return "Loop { " + branch(depth, true) + '}';
      case 9: return "Cutscene { " + sequence(depth - 1, inLoop) + '}';
      case 10: return choice(depth, inLoop);
      case 11: return cycle(depth, inLoop);
      case 12: return "\nOnce { " + sequence(depth - 1, inLoop) + '}';
      default: {
        const std::string first = sequence(depth - 1, inLoop);
        return "if (lit) do { " + first + "} else { " + sequence(depth - 1, inLoop) + '}';
      }
    }
  }

  std::mt19937& random_;
  std::string cast_, stoppers_;
  int waits_ = 0, logs_ = 0;
};

class TokenGame {
 public:
  TokenGame(const Net& net, bool lit, std::mt19937& random) : net_(net), lit_(lit), random_(random) {
    for (const Net::Place& place : net.places) marking.push_back(place.tokens);
  }

  /// Nothing happens unless a transition of this kind, whose label starts so, is enabled.
  void input(Kind kind, const std::string& label) {
    for (const Net::Transition& each : net_.transitions) {
      if (each.kind != kind || !each.label.starts_with(label) || !enabled(each)) continue;
      fire(each);
      return runOn();
    }
  }

  std::vector<u32> marking;
  std::vector<std::string> logs;
  std::set<Kind> fired;

 private:
  bool enabled(const Net::Transition& transition) const {
    const auto marked = [&](u32 place) { return marking[place] > 0; };
    return std::ranges::all_of(transition.inputs, marked) && std::ranges::all_of(transition.reads, marked);
  }

  /// A net knows no values, so the game keeps them: `lit`, and how often each Once and Cycle has been entered.
  bool holds(const Net::Transition& guard) {
    const std::string& label = guard.label;
    const u32 visits = visits_[guard.location.line];
    if (label.starts_with("Once")) return label.ends_with("the first time") == (visits == 0);
    if (!label.starts_with("Cycle")) return label.ends_with("is false") != lit_;
    const std::size_t of = label.find(" of ");
    if (of == std::string::npos) return true;
    return std::stoul(label.substr(of - 1)) == 1 + visits % std::stoul(label.substr(of + 4));
  }

  void fire(const Net::Transition& transition) {
    if (transition.label.starts_with("Once") || transition.label.starts_with("Cycle"))
      ++visits_[transition.location.line];
    for (const u32 place : transition.inputs) --marking[place];
    for (const u32 place : transition.outputs) ++marking[place];
    if (transition.label.starts_with("log(")) logs.push_back(transition.label);
    fired.insert(transition.kind);
  }

  void runOn() {
    for (;;) {
      std::vector<const Net::Transition*> ready;
      for (const Net::Transition& each : net_.transitions) {
        if (each.kind == Kind::Trigger || each.kind == Kind::Wait || each.kind == Kind::Interrupt) continue;
        if (each.kind != Kind::Option && enabled(each) && (each.kind != Kind::Guard || holds(each)))
          ready.push_back(&each);
      }
      if (ready.empty()) return;
      fire(*ready[random_() % ready.size()]);
    }
  }

  const Net& net_;
  bool lit_;
  std::map<u32, u32> visits_;  ///< By line.
  std::mt19937& random_;
};

struct Stagehand : Host {
  void effect(const Effect& effect) override {
    if (effect.name == "log") logs.push_back("log(" + toText(effect.arguments[0]) + ')');
  }
  bool takeOver(u64 request, const Effect& effect) override {
    walks[toText(effect.arguments[0])] = request;
    return true;
  }

  std::vector<std::string> logs;
  std::map<std::string, u64> walks;
};

std::shared_ptr<const Game> compileGame(const std::string& source) {
  Diagnostics diagnostics;
  const std::vector<MemoryFile> files = {{"game.adv", source}};
  Project project = loadProject(files, diagnostics);
  std::optional<Module> module = compile(project, diagnostics);
  const std::string errors = renderText(diagnostics, project.sources);
  REQUIRE_MESSAGE(module.has_value(), errors);
  return std::make_shared<const Game>(std::move(*module));
}

/// The places where the VM's tasks wait, and `armed` if the script doesn't run.
std::vector<u32> liveMarking(const Machine& machine, const Net& net) {
  std::vector<u32> places;
  const Tasks& tasks = machine.state().tasks;
  if (!tasks.runs[ScriptId(0)]) places.push_back(net.armed);
  for (const Task& task : tasks.rows) {
    if (task.wait != Wait::Event && task.wait != Wait::Walk && task.wait != Wait::Choice) continue;
    // In the caller's net, a script that is run waits at its `run`.
    const Task& own = task.function == machine.module().scripts[ScriptId(0)].body ? task : tasks.rows[task.parent];
    places.push_back(net.placeAt(own.pc - 1));
  }
  std::sort(places.begin(), places.end());
  return places;
}

std::vector<u32> restingTokens(const TokenGame& game, const Net& net) {
  std::vector<u32> places(game.marking[net.armed], net.armed);
  for (const auto& [pc, place] : net.statements) places.insert(places.end(), game.marking[place], place);
  return places;
}

void playBoth(u32 seed, std::set<Kind>& fired) {
  std::mt19937 random(seed);
  Author author(random);
  const std::string source = author.game();
  std::string inputs;
  INFO(source, inputs);
  const std::shared_ptr<const Game> game = compileGame(source);
  const Net net = Nets(game->module()).ofScript(ScriptId(0));
  TokenGame tokens(net, source.starts_with("var lit = true"), random);
  Stagehand host;
  Machine machine(game, host, {.offerRequests = true});
  machine.start();
  machine.drain();
  machine.run();

  for (int turn = 0; turn < 40; ++turn) {
    const std::vector<u32> waiting = liveMarking(machine, net);
    const std::string& label = net.places[waiting.empty() ? net.armed : waiting[random() % waiting.size()]].label;
    const std::size_t digits = label.find_first_of("0123456789");
    if (label.starts_with("at Choose")) {
      const std::size_t option = random() % machine.options().size();
      const std::string text = machine.options()[option].text;
      inputs += text + ' ';
      REQUIRE(!machine.answer(Value::ofInt(static_cast<i64>(option) + 1)));
      tokens.input(Kind::Option, "option \"" + text + '"');
    } else if (digits == std::string::npos || random() % 8 == 0) {
      inputs += "go ";
      machine.fire("go");
      tokens.input(Kind::Trigger, "event \"go\"");
    } else if (const int number = std::stoi(label.substr(digits)); !label.starts_with("at walkToPos")) {
      inputs += fmt::format("e{} ", number);
      machine.fire(fmt::format("e{}", number));
      tokens.input(Kind::Wait, label.substr(std::string_view("at ").size()));
    } else if (random() % 2 == 0) {
      inputs += fmt::format("stop{} ", number);
      machine.fire(fmt::format("stop{}", number));
      tokens.input(Kind::Interrupt, fmt::format("walkToPos(c{},", number));
    } else {
      inputs += fmt::format("arrive{} ", number);
      REQUIRE(!machine.give({Input::Kind::Finish, 0, host.walks.at(fmt::format("c{}", number))}));
      tokens.input(Kind::Wait, fmt::format("walkToPos(c{},", number));
    }
    machine.drain();
    REQUIRE(machine.run() == Status::Idle);
    REQUIRE(tokens.logs == host.logs);
    REQUIRE(restingTokens(tokens, net) == liveMarking(machine, net));
    for (u32 place = 0; place < net.places.size() && tokens.marking[net.armed] > 0; ++place) {
      REQUIRE(tokens.marking[place] == net.places[place].tokens);
    }
  }
  fired.merge(tokens.fired);
}

TEST_CASE("the token game on a script's net does what the VM does") {
  std::set<Kind> fired;
  for (u32 seed = 0; seed < 500; ++seed) playBoth(seed, fired);
  CHECK(fired == std::set{Kind::Trigger, Kind::Effect, Kind::Wait, Kind::Guard, Kind::Fork, Kind::Join, Kind::Interrupt,
                          Kind::Cancel, Kind::Option});
}

}  // namespace
}  // namespace fabula
