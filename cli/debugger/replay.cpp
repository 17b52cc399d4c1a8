#include "cli/debugger/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "cli/debugger/expressions.hpp"
#include "vm/bytecode/format.hpp"

namespace fabula::cli {
namespace {

template <class Work>
auto readingRecord(const Work& work) {
  try {
    return work();
  } catch (const DebugError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw DebugError(error.what());
  }
}

/// A shipped module knows its files by their checksums.
void lendSources(const Module* built, Module& recorded, const Replay::Sources& sources) {
  for (ModuleFile& file : recorded.files) {
    const auto isSame = [&](const ModuleFile& other) {
      return !other.text.empty() && sourceChecksum(other.text) == file.checksum;
    };
    const auto hasName = [&](const ModuleFile& other) {
      return other.path.ends_with(file.path.substr(file.path.rfind('/') + 1));
    };
    const ModuleFile* found = nullptr;
    for (const ModuleFile& other : built != nullptr ? std::span(built->files) : std::span<const ModuleFile>()) {
      if (isSame(other) && (found == nullptr || hasName(other))) found = &other;
    }
    if (found != nullptr) {
      file.path = found->path;
      file.text = found->text;
    } else if (file.checksum != 0 && file.checksum != sourceChecksum("")) {
      sources.warn("fabula: warning: " + whyNoSource(file));
    }
  }
}

}  // namespace

Replay::Replay(std::string_view record, Sources sources) : sources_(std::move(sources)) {
  readingRecord([&] {
    unseal(record::kRecordFormat, record.substr(0, kEnvelopeSize));
    playback.tape.append(record);
    if (!playback.nextOpening()) refuseAsDamaged(record::kRecordFormat, "it ends before its game begins");
  });
}

Replay::Replay(std::unique_ptr<EngineLink> link, Sources sources)
    : link_(std::move(link)), sources_(std::move(sources)) {
  constexpr std::chrono::seconds kPatience{10};
  playback.live = true;
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  if (await([&] { return std::chrono::steady_clock::now() > deadline; }) != Supply::More || !loadsNext())
    throw DebugError("no game came from there: does the engine pass the connection to fabula_attach?");
}

Replay::Supply Replay::await(const std::function<bool()>& interrupted) {
  constexpr int kPollMilliseconds = 20;
  while (!playback.hasMore()) {
    if (!playback.live) return Supply::Ended;
    if (interrupted()) return Supply::Interrupted;
    if (std::exchange(released_, playback.tape.meeting()) != released_) link_->release();
    const std::optional<std::string> bytes = link_->receive(kPollMilliseconds);
    playback.live = bytes.has_value();  // What an engine wrote before it crashed is the most telling of all.
    if (bytes) readingRecord([&] { playback.tape.append(*bytes); });
  }
  return Supply::More;
}

std::shared_ptr<const Game> Replay::nextGame() {
  return readingRecord([&]() -> std::shared_ptr<const Game> {
    const std::optional<record::Opening> opening = playback.nextOpening();
    if (!opening || opening->module.empty()) return nullptr;
    Module module = readModule(std::string(opening->module.begin(), opening->module.end()));
    const std::shared_ptr<const Game> built = sources_.build();
    lendSources(built ? &built->module() : nullptr, module, sources_);
    return std::make_shared<const Game>(std::move(module));
  });
}

bool Replay::loadsNext() const {
  return readingRecord([&] { return playback.nextOpening().has_value(); });
}

Options Replay::options() const {
  return readingRecord([&] { return record::Playback::optionsOf(playback.nextOpening().value()); });
}

void Replay::admit() {
  readingRecord([&] { playback.admit(); });
}

}  // namespace fabula::cli
