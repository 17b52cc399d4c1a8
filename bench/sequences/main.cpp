// Runs modules with the tuned engine counting, and prints how often each run of operations came up in each.
// choose.py turns that into vm/tune/run/sequences.def.
#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "vm/bytecode/format.hpp"
#include "vm/tune/tuned_program.hpp"

namespace {

using namespace fabula;

constexpr u64 kSteps = 1'500'000;

void count(const char* path, bool list) {
  std::stringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  const Program program(readModule(bytes.str()));
  const tune::TunedProgram tuned(program, true);
  if (list) {
    for (const FunctionId id : program.module.functions.ids()) {
      fmt::print("{}\n{}", qualifiedName(program.module, program.module.functions[id]), listing(tuned, id));
    }
    return;
  }
  tune::Census census;
  Host host;
  Runtime runtime(program, host, {.trace = Options::Trace::Nothing, .warmUp = 0});
  runtime.pauseAtStep = kSteps;
  runtime.beginInstant();
  start(runtime, {});
  runtime.state.goal = {Goal::Kind::Until, 200 * runtime.options.frame};
  run(runtime, *tune::makeEngine(tuned, &census));
  for (const auto& [key, times] : census) {
    std::string names;
    for (u32 rest = key; rest != 0; rest >>= 8) {
      names.insert(0, " " + std::string(nameOf(static_cast<tune::Kind>((rest & 0xFF) - 1))));
    }
    fmt::print("{}{}\n", times, names);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool list = argc == 3 && std::string_view(argv[1]) == "--list";
  if (argc != 2 && !list) {
    fmt::print(stderr, "usage: bench_sequences [--list] MODULE.fbc\n");
    return 2;
  }
  try {
    count(argv[argc - 1], list);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[argc - 1], error.what());
    return 1;
  }
}
