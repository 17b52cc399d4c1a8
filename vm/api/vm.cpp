#include "vm/api/vm.hpp"

#include <fmt/core.h>

#include "vm/bytecode/format.hpp"
#include "vm/save/save.hpp"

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

std::string saveOf(FabulaVM& vm) {
  vm.play->machine.drain();
  vm.run();
  return saveGame(vm.play->machine);
}

void loadInto(FabulaVM& vm, std::shared_ptr<const Catalogue> catalogue, std::string_view bytes, bool anyway) {
  vm.incoming = std::make_unique<Play>(vm, std::move(catalogue), vm.play->loads + 1);
  Machine& machine = vm.incoming->machine;
  Internals::of(machine).state.tasks.nextOrder = vm.play->machine.state().tasks.nextOrder;
  try {
    const LoadOutcome outcome = loadGame(machine, bytes, anyway);
    std::string hazards = listHazards(machine.module(), outcome);
    if (!outcome.loaded) refuse(hazards);
    vm.adoptIncoming();
    machine.drain();
    vm.run();
    vm.error = std::move(hazards);
  } catch (...) {
    vm.incoming.reset();
    throw;
  }
}

}  // namespace

void fabula::api::refuseUnknown(std::string_view noun, std::string_view name) {
  refuse(fmt::format("there is no {} '{}'", noun, name));
}

FabulaVM::FabulaVM(const FabulaModule& module, const FabulaConfig& given)
    : config(given), bindings(given), play(std::make_unique<Play>(*this, module.catalogue, 0)) {}

void FabulaVM::adoptIncoming() {
  if (!incoming) return;
  play->takeLeave();
  play = std::move(incoming);
}

void FabulaVM::reportEnd() const {
  const Machine& machine = play->machine;
  if (const std::optional<Failure>& failure = machine.failure()) {
    std::string report = formatFailure(machine.module(), *failure);
    if (report.ends_with('\n')) report.pop_back();
    throw Problem(FABULA_FAILED, report);
  }
  throw Problem(FABULA_QUIT, "the game has quit");
}

FabulaValue FabulaVM::lend(const Value& value) {
  loan = {};
  return loan.lend(value, &play->handles);
}

void FabulaVM::remember(const char* message) noexcept {
  try {
    error = message;
  } catch (const std::bad_alloc&) {
    error.clear();
  }
}

const char* fabula_version() { return FABULA_VERSION; }

FabulaStatus fabula_module_new(const void* bytes, size_t size, FabulaModule** module, FabulaError* error) {
  return create(module, error, [&] {
    try {
      return new FabulaModule{std::make_shared<const Catalogue>(readModule(bytesIn(bytes, size, "the module")))};
    } catch (const ScriptError& fault) {
      throw Problem(FABULA_BAD_DATA, fault.what());
    }
  });
}

void fabula_module_free(FabulaModule* module) { delete module; }

FabulaStatus fabula_vm_new(const FabulaModule* module, const FabulaConfig* config, FabulaVM** vm, FabulaError* error) {
  return create(vm, error, [&] {
    return new FabulaVM(*required(module, "the module"), config != nullptr ? *config : FabulaConfig{});
  });
}

FabulaStatus fabula_vm_free(FabulaVM* vm) {
  if (vm == nullptr) return FABULA_OK;
  const FabulaStatus status = changing(vm, [](Play& play) { play.takeLeave(); });
  if (status == FABULA_OK) delete vm;
  return status;
}

const char* fabula_error(const FabulaVM* vm) { return vm == nullptr ? "the VM is null" : vm->error.c_str(); }

int64_t fabula_now(const FabulaVM* vm) { return vm == nullptr ? 0 : vm->play->machine.now(); }

FabulaStatus fabula_save(FabulaVM* vm, const void** bytes, size_t* size) {
  return whilePlaying(vm, [&](Play&) {
    required(bytes, "the place for the bytes");
    required(size, "the place for the size");
    vm->saved = saveOf(*vm);
    *bytes = vm->saved.data();
    *size = vm->saved.size();
  });
}

FabulaStatus fabula_load(FabulaVM* vm, const void* bytes, size_t size, bool anyway) {
  return changing(vm, [&](Play& play) { loadInto(*vm, play.catalogue, bytesIn(bytes, size, "the save"), anyway); });
}

FabulaStatus fabula_reload(FabulaVM* vm, const FabulaModule* module, bool anyway) {
  return whilePlaying(vm,
                      [&](Play&) { loadInto(*vm, required(module, "the module")->catalogue, saveOf(*vm), anyway); });
}
