#include "vm/api/vm.hpp"

#include <fmt/core.h>

#include "vm/bytecode/format.hpp"
#include "vm/events/inputs.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

Options optionsFrom(const FabulaConfig& config) {
  constexpr u32 kMostThreads = 1024;
  if (config.frame < 0) misuse("a frame's length can't be negative");
  Options options;
  options.seed = config.seed;
  if (config.frame != 0) options.frame = config.frame;
  if (config.max_steps != 0) options.maxSteps = config.max_steps;
  if (config.max_memory != 0) options.maxMemory = config.max_memory;
  options.threads = std::clamp(config.threads, 1U, kMostThreads);
  if (config.effect == nullptr) options.effects.emplace();
  options.offerRequests = config.take_over != nullptr;
  return options;
}

}  // namespace

void fabula::api::refuseUnknown(std::string_view noun, std::string_view name) {
  refuse(fmt::format("there is no {} '{}'", noun, name));
}

FabulaVM::FabulaVM(const FabulaModule& module, const FabulaConfig& given)
    : config(given),
      bindings(given),
      options(optionsFrom(given)),
      play(std::make_unique<Play>(*this, module.catalogue, 0)) {}

void FabulaVM::give(const Input& input) {
  if (recorder && !recorder->write(input)) recorder.reset();
  contacts = 0;
  if (const Refusal refusal = play->machine.give(input)) refuse(*refusal);
  lent.expire();
}

void FabulaVM::perform(Input input) {
  if (visit == nullptr) {
    give(input);
    return run();
  }
  if (play->leaving) misuse("this game is being freed or replaced");
  Runtime& runtime = play->runtime();
  runtime.state.heap.arena().require(runtime.state.work.outside.posted.size() * sizeof(Input));
  post(runtime, std::move(input));
}

void FabulaVM::meet() {
  if (recorder && !recorder->meet(play->machine.now())) recorder.reset();
}

void FabulaVM::reportCourse() const {
  if (course == Course::Stopped) throw Problem(FABULA_FAILED, lastFault);
  if (course == Course::Quit) throw Problem(FABULA_QUIT, "the game has quit");
  misuse(course == Course::Paused ? "an advance is paused: resume it first" : "the game hasn't been started or loaded");
}

void FabulaVM::remember(const char* message) noexcept {
  try {
    error = message;
  } catch (const std::bad_alloc&) {
    error.clear();
  }
}

const char* fabula_version() { return FABULA_VERSION; }
int fabula_api_level() { return FABULA_API_LEVEL; }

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
