#include <fmt/core.h>

#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

std::string listHazards(const Module& module, const LoadOutcome& outcome) {
  std::string text;
  for (const Hazard& hazard : outcome.hazards) {
    const bool placed = !hazard.inOld && hazard.location.file != kNone;
    text += fmt::format("{}{}{}{}", text.empty() ? "" : "\n", placed ? describe(module, hazard.location) + ": " : "",
                        hazard.message, outcome.loaded ? ": " + hazard.remedy : "");
  }
  return text;
}

}  // namespace

void FabulaVM::load(std::shared_ptr<const Catalogue> catalogue, std::string_view bytes, bool anyway,
                    const Identities* kept, const std::function<void()>& beforeHost) {
  auto heir = std::make_unique<Play>(*this, std::move(catalogue), play->loads + (kept != nullptr ? 0 : 1));
  const u64 nextOrder = heir->runtime().state.tasks.nextOrder = play->machine.state().tasks.nextOrder;
  const LoadOutcome outcome = restoreGame(heir->machine, bytes, anyway, kept);
  std::string hazards = listHazards(heir->machine.module(), outcome);
  if (!outcome.loaded) refuse(hazards);

  play->takeLeave(kept != nullptr ? heir.get() : nullptr);
  for (const FoundMember& member : play->members)
    heir->members.push_back(findMember(*heir, member.kind, member.owner, member.name));
  play = std::move(heir);
  course = Course::Playing;
  if (profileNewPlay) profileNewPlay();
  if (beforeHost) beforeHost();
  if (recorder && !recorder->open(*play, bytes, kept, nextOrder)) recorder.reset();
  contacts = 0;
  play->resuming = kept == nullptr;
  introduceGame(play->machine, outcome);
  play->resuming = false;
  play->machine.drain();
  run();
  meet();
  error = std::move(hazards);
}

FabulaStatus fabula_save(FabulaVM* vm, const void** bytes, size_t* size) {
  return changing(vm, [&](Play& play) {
    required(bytes, "the place for the bytes");
    required(size, "the place for the size");
    vm->comeToRest();
    vm->saved = saveGame(play.machine);
    *bytes = vm->saved.data();
    *size = vm->saved.size();
  });
}

FabulaStatus fabula_load(FabulaVM* vm, const void* bytes, size_t size, bool anyway) {
  return changing(vm, [&](Play& play) { vm->load(play.catalogue, bytesIn(bytes, size, "the save"), anyway, nullptr); });
}

FabulaStatus fabula_reload(FabulaVM* vm, const FabulaModule* module, bool anyway) {
  return changing(vm, [&](Play& play) {
    required(module, "the module");
    vm->comeToRest();
    Identities kept;
    const std::string save = saveGame(play.machine, kept);
    vm->load(module->catalogue, save, anyway, &kept);
  });
}
