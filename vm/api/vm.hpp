#pragma once

#include "vm/api/boundary.hpp"
#include "vm/api/catalogue.hpp"
#include "vm/api/values.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::api {

/// A machine, and the passing of its calls to the host. A load makes a new one, so one that fails harms nothing.
class Play final : private Host {
 public:
  Play(FabulaVM& vm, std::shared_ptr<const Catalogue> game, u32 loadsBefore);

  /// Tells the host that this state's requests and native entities are no more.
  void takeLeave() noexcept;

  Runtime& runtime() { return Internals::of(machine); }
  /// Where a global's or a live entity's variable is, until the heap next changes.
  Slot* slotsOf(Slot entity, const Variable& variable);
  /// Takes over the slots' counts.
  void store(Slot entity, const Variable& variable, std::span<const Slot> slots);

  /// A host calls a few routines again and again, mostly by the same pointers to their names.
  const std::vector<FunctionId>& routinesNamed(const char* name);

  const std::shared_ptr<const Catalogue> catalogue;
  const u32 loads;
  const Links links;
  Machine machine;
  const Handles handles;

 private:
  void effect(const Effect& effect) override;
  bool takeOver(u64 request, const Effect& effect) override;
  void cancel(u64 request) override;
  Native callNative(FunctionId id, std::span<const Slot> arguments, std::span<Slot> result, u64 request) override;
  void fetchNative(Slot entity, const Variable& variable) override;
  void flushNative(Slot entity, const Variable& variable) override;
  void nativeCreated(Slot entity) override;
  void nativeDestroyed(Slot entity) override;

  template <class Call>
  void callHost(struct Visit& visit, const Call& call);
  void announce(Slot entity, FabulaCallback Bindings::Binding::*which);

  FabulaVM& vm_;
  std::array<const decltype(Catalogue::routines)::value_type*, 32> recentRoutines_{};
};

/// A callback that is under way.
struct Visit {
  const std::string* name = nullptr;  ///< The binding's, if it may give a result.
  TypeId resultType = kVoid;
  Slot* result = nullptr;
  u64 request = 0;
  bool deferred = false;
  const Effect* effect = nullptr;  ///< What it is told of, if anything.
  std::optional<std::string> failure;
};

}  // namespace fabula::api

struct FabulaVM {
  FabulaVM(const FabulaModule& module, const FabulaConfig& given);

  /// Makes the state that is being loaded the current one, if there is such a state.
  void adoptIncoming();
  /// Runs towards the machine's goal.
  [[gnu::always_inline]] void run() {
    try {
      if (play->machine.run() == fabula::Status::Idle) return;
    } catch (...) {
      play->runtime().state.failure = fabula::Failure{.message = fabula::api::currentProblem().second};
    }
    requireAlive();
  }
  /// Throws if the game has failed or quit.
  void requireAlive() const {
    if (play->machine.failure() || play->machine.state().quit) reportEnd();
  }
  void requireStarted() const {
    if (!play->machine.state().started) fabula::api::misuse("the game hasn't been started or loaded");
  }
  [[noreturn]] void reportEnd() const;
  /// Ends the loan before it.
  FabulaValue lend(const fabula::Value& value);
  void remember(const char* message) noexcept;

  const FabulaConfig config;  ///< Its arrays are the host's, and may be gone.
  const fabula::api::Bindings bindings;
  std::string language;  ///< Empty until the host sets one.
  std::unique_ptr<fabula::api::Play> play, incoming;
  fabula::api::Visit* visit = nullptr;
  fabula::api::Loan loan;
  std::string saved, error;
};

namespace fabula::api {

/// The body of a call that may come from a callback.
template <class Work>
FabulaStatus reading(FabulaVM* vm, const Work& work) noexcept {
  if (vm == nullptr) return FABULA_MISUSE;
  try {
    work(*vm->play);
    return FABULA_OK;
  } catch (...) {
    const auto [status, message] = currentProblem();
    vm->remember(message);
    return status;
  }
}

/// The body of a call that may not.
template <class Work>
FabulaStatus changing(FabulaVM* vm, const Work& work) noexcept {
  return reading(vm, [&](Play& play) {
    if (vm->visit != nullptr) misuse("a callback may read its VM, but not change or run it");
    work(play);
  });
}

/// The body of a call that changes a game that is under way.
template <class Work>
FabulaStatus whilePlaying(FabulaVM* vm, const Work& work) noexcept {
  return changing(vm, [&](Play& play) {
    vm->requireAlive();
    vm->requireStarted();
    work(play);
  });
}

/// The body of a call that fills in `result`.
template <class Result, class Read>
FabulaStatus fetch(FabulaVM* vm, Result* result, const Read& read) noexcept {
  return reading(vm, [&](Play& play) {
    required(result, "the place for the result");
    if (vm->visit == nullptr) vm->requireStarted();
    *result = read(play);
  });
}

[[noreturn]] void refuseUnknown(std::string_view noun, std::string_view name);

template <class Row>
const Row& lookUp(const Program::ByName<Row>& index, const char* noun, const char* name) {
  const auto found = index.find(std::string_view(required(name, "a name")));
  if (found == index.end()) refuseUnknown(noun, name);
  return found->second;
}

}  // namespace fabula::api
