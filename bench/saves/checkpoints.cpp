// Times a checkpoint, a save and a load of a game that has just started, and prints microseconds and bytes.
// usage: bench_saves GAME [ENTITIES], which adds so many entities of the game's first REA type.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "compiler/driver/driver.hpp"
#include "vm/events/footprint.hpp"
#include "vm/save/save.hpp"

namespace {

using namespace fabula;

template <class Work>
double medianMicros(int rounds, Work work) {
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    const auto began = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::vector<ReaSeed> scattered(const Module& module, std::size_t count) {
  std::vector<ReaSeed> seeds(count, {.type = ReaTypeId(0)});
  for (std::size_t at = 0; at < count; ++at) {
    const auto number = static_cast<double>(at);
    for (const ReaField& field : module.reaTypes[ReaTypeId(0)].columns) {
      const Value real = field.type == kReal ? Value::ofReal(1 + number / 7) : Value();
      seeds[at].values.push_back(field.type == kPoint ? Value::ofPoint({number * 1.1, number / 3}) : real);
    }
  }
  return seeds;
}

}  // namespace

int main(int count, char** arguments) {
  const std::vector<std::string> given(arguments + 1, arguments + count);
  Diagnostics diagnostics;
  Project project = loadProject(std::span(given).first(1), diagnostics);
  const auto game = std::make_shared<const Game>(compile(project, diagnostics).value());
  Host nobody;
  Machine machine(game, nobody);
  machine.start(scattered(game->module(), given.size() > 1 ? std::stoul(given[1]) : 0));
  machine.advance(30'000);
  machine.run();

  std::optional<State> checkpoint;
  std::string save;
  const double taking = medianMicros(101, [&] { checkpoint.emplace(machine.state()); });
  const double restoring = medianMicros(101, [&] { machine.restore(*checkpoint); });
  const double saving = medianMicros(5, [&] { save = saveGame(machine); });
  const double loading = medianMicros(5, [&] { loadGame(machine, save); });
  fmt::print("{} {} {} {} {} {}\n", taking, restoring, estimatedBytes(*checkpoint), saving, loading, save.size());
}
