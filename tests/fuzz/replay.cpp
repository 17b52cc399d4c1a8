// Runs the fuzz targets without libFuzzer.
//
//   fuzz_replay CORPUS          each file under CORPUS/TARGET, each seed, and a few damaged copies of each seed
//   fuzz_replay --seeds FOLDER  writes the seeds to FOLDER/TARGET, which must exist

#include <fmt/core.h>

#include <fstream>
#include <random>

#include "compiler/project/project.hpp"
#include "compiler/source/files.hpp"
#include "targets.hpp"

namespace {

using namespace fabula;

constexpr int kDamagedCopies = 4;

bool writeSeeds(const fuzz::Target& target, const std::string& folder, std::string& failure) {
  int count = 0;
  for (const std::string& seed : target.seeds()) {
    const std::string path = fmt::format("{}/{}/seed-{}", folder, target.name, ++count);
    if (std::ofstream(path, std::ios::binary) << seed << std::flush) continue;
    failure = fmt::format("can't write '{}'", path);
    return false;
  }
  return true;
}

bool replay(const fuzz::Target& target, const std::vector<std::string>& corpus, std::string& failure) {
  int count = 0;
  for (const std::string& path : corpus) {
    if (path.find(fmt::format("/corpus/{}/", target.name)) == std::string::npos) continue;
    std::optional<std::string> bytes = readFile(path, failure);
    if (!bytes) return false;
    target.run(*bytes);
    ++count;
  }
  std::mt19937 random(1);
  for (const std::string& seed : target.seeds()) {
    target.run(seed);
    for (int copy = 0; copy < kDamagedCopies; ++copy) {
      std::string damaged = seed;
      damaged[random() % damaged.size()] ^= static_cast<char>(1 << random() % 8);
      target.run(damaged);
    }
    count += 1 + kDamagedCopies;
  }
  fmt::print("{}: {} inputs\n", target.name, count);
  if (count == 0) failure = "a target has no inputs";
  return count > 0;
}

}  // namespace

int main(int count, char** arguments) {
  const bool seeding = count == 3 && std::string_view(arguments[1]) == "--seeds";
  std::string failure = seeding || count == 2 ? "" : "usage: fuzz_replay CORPUS | --seeds FOLDER";
  std::vector<std::string> corpus;
  if (count == 2) corpus = findFiles(arguments[1], "", failure);
  for (const fuzz::Target& target : fuzz::targets()) {
    if (failure.empty() && (seeding ? writeSeeds(target, arguments[2], failure) : replay(target, corpus, failure)))
      continue;
    fmt::print(stderr, "{}\n", failure);
    return 1;
  }
}
