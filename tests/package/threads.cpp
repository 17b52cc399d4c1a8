// threads MODULE...: plays each game in eight VMs on eight threads that share its module, and then on one thread.
// Fails if the traces differ.
#include <array>
#include <fabula/fabula.hpp>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <thread>
#include <vector>

namespace {

using fabula::embed::Module;
using fabula::embed::VM;

void append(std::string& trace, const FabulaValue& value) {
  trace += ' ' + std::to_string(value.integer) + ' ' + std::to_string(value.real + value.point.x + value.point.y);
  if (value.text != nullptr) trace.append(value.text, value.size);
  if (value.items == nullptr) return;
  for (const FabulaValue& item : std::span(value.items, value.size)) append(trace, item);
}

void record(FabulaVM*, void* user, const FabulaEffect* effect) {
  std::string& trace = *static_cast<std::string*>(user);
  trace += '\n' + std::to_string(effect->time) + ' ' + effect->name;
  for (const FabulaValue& argument : std::span(effect->args, effect->count)) append(trace, argument);
}

std::string play(const Module& module, uint64_t seed, uint32_t economyThreads) {
  std::string trace;
  const VM vm(module, {.seed = seed, .threads = economyThreads, .user = &trace, .effect = record, .stand_in = true});
  vm.check(fabula_start(vm));
  for (int round = 0; round < 8; ++round) {
    vm.check(fabula_advance(vm, 240'000));
    const std::string save = vm.save();
    vm.check(fabula_load(vm, save.data(), save.size(), false));
    trace += save;
  }
  return trace;
}

bool playsAlike(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const Module module(std::string(std::istreambuf_iterator<char>(file), {}));
  std::array<std::string, 8> traces;
  {
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < traces.size(); ++i) threads.emplace_back([&, i] { traces[i] = play(module, i % 2, 2); });
  }
  const std::array alone{play(module, 0, 1), play(module, 1, 1)};
  for (size_t i = 0; i < traces.size(); ++i) {
    if (traces[i] != alone[i % 2]) return false;
  }
  return alone[0] != alone[1];
}

}  // namespace

int main(int count, char** words) try {
  for (const std::string path : std::span(words + 1, words + count)) {
    if (playsAlike(path)) continue;
    std::cerr << path << " plays differently on eight threads, or alike with two seeds\n";
    return 1;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
