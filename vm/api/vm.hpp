#pragma once

#include <functional>

#include "vm/api/boundary.hpp"
#include "vm/api/catalogue.hpp"
#include "vm/api/members.hpp"
#include "vm/api/values.hpp"
#include "vm/internals/internals.hpp"
#include "vm/record/record.hpp"

namespace fabula::api {

/// A callback that is under way.
struct Visit {
  const std::string* name = nullptr;  ///< The binding's, if it may give a result.
  TypeId resultType = kVoid;
  Slot* result = nullptr;
  u64 request = 0;
  bool deferred = false, answered = false;
  const Effect* effect = nullptr;  ///< What it is told of, if anything.
  std::optional<std::string> failure;
};

/// A machine, and the passing of its calls to the host. A load makes a new one, so one that fails harms nothing.
class Play final : private Host {
 public:
  Play(FabulaVM& vm, std::shared_ptr<const Catalogue> game, u32 loadsBefore);

  /// Tells the host that this state's requests and native entities are no more, but for those that its heir has.
  void takeLeave(const Play* heir = nullptr) noexcept;
  /// Tells the host of the error at which the machine stands. True if it wants to go on.
  bool askAboutError();

  Runtime& runtime() { return Internals::of(machine); }
  /// Where a global's or a live entity's variable is, until the heap next changes.
  Slot* slotsOf(Slot entity, const Variable& variable) {
    return (entity == 0 ? runtime().state.globals.data() : runtime().fieldsOf(*runtime().find(entity))) + variable.slot;
  }

  /// A host calls a few routines again and again, mostly by the same pointers to their names.
  const std::vector<FunctionId>& routinesNamed(const char* name);

  const std::shared_ptr<const Catalogue> catalogue;
  const u32 loads;
  const Links links;
  Machine machine;
  const Handles handles;
  std::vector<FoundMember> members;  ///< By FabulaMember - 1.
  bool resuming = false, leaving = false;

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
  void callHost(Visit& visit, const Call& call);
  void finishVisit(Visit& visit, std::size_t postedBefore);
  void announce(Slot entity, FabulaCallback Bindings::Binding::*which);

  FabulaVM& vm_;
  std::array<const decltype(Catalogue::routines)::value_type*, 32> recentRoutines_{};
};

/// Where a record goes. Only what can start one links the rest of it.
class Recorder {
 public:
  virtual ~Recorder() = default;
  /// False once the record has ended.
  virtual bool write(const record::Entry& entry) = 0;
  /// For the current play, before it has called the host.
  virtual bool open(Play& play, std::string_view save, const Identities* kept, u64 nextOrder) = 0;
  /// Waits for any debugger.
  virtual bool meet(Micros now) = 0;
};

}  // namespace fabula::api

struct FabulaVM {
  enum class Course : fabula::u8 { Unstarted, Playing, Paused, Stopped, Quit };

  FabulaVM(const FabulaModule& module, const FabulaConfig& given);

  /// Records it too. Reports a refusal.
  void give(const fabula::Input& input);
  /// Gives it and runs what follows; or from a callback, posts it.
  void perform(fabula::Input input);
  /// Runs towards the machine's goal. Throws if the game stops or quits.
  [[gnu::always_inline]] void run() {
    if (!runOnce()) goOn();
  }
  /// Lets any debugger catch up.
  void meet();

  void requirePlaying() const {
    if (course != Course::Playing) reportCourse();
  }
  [[noreturn]] void reportCourse() const;
  /// Brings a game that plays or has stopped to where it can be saved.
  void comeToRest();
  /// Replaces the play with one of these bytes. With `kept`, it is a reload.
  void load(std::shared_ptr<const fabula::api::Catalogue> catalogue, std::string_view bytes, bool anyway,
            const fabula::Identities* kept, const std::function<void()>& beforeHost = {});
  void remember(const char* message) noexcept;

  const FabulaConfig config;  ///< Its arrays are the host's, and may be gone.
  const fabula::api::Bindings bindings;
  fabula::Options options;
  std::unique_ptr<fabula::api::Play> play;
  Course course = Course::Unstarted;
  fabula::api::Visit* visit = nullptr;
  fabula::api::Library lent;
  std::string saved, error;
  std::string lastFault;     ///< The report of the error that stopped the game, or that ended the host's call.
  bool callAborted = false;  ///< Since this was last cleared.

  FabulaErrorHandler onError = nullptr;
  void* onErrorUser = nullptr;
  std::unique_ptr<fabula::api::Recorder> recorder;
  fabula::u64 contacts = 0;  ///< As record::Reply counts them.
  std::unique_ptr<fabula::Driver> profiler;
  std::shared_ptr<const fabula::Game> profiled;
  std::function<void()> profileNewPlay;  ///< Set while a profile runs.

 private:
  /// Whether it reached the goal.
  [[gnu::always_inline]] bool runOnce() {
    lent.expire();
    try {
      return play->machine.run() == fabula::Status::Idle;
    } catch (...) {
      play->runtime().state.failure = fabula::Failure{.message = fabula::api::currentProblem().second};
      return false;
    }
  }
  void goOn();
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
    vm->requirePlaying();
    work(play);
  });
}

/// The body of a call that a callback may post.
template <class Work>
FabulaStatus posting(FabulaVM* vm, const Work& work) noexcept {
  return reading(vm, [&](Play& play) {
    if (vm->visit == nullptr) vm->requirePlaying();
    work(play);
  });
}

/// The body of a call that fills in `result`.
template <class Result, class Read>
FabulaStatus fetch(FabulaVM* vm, Result* result, const Read& read) noexcept {
  return reading(vm, [&](Play& play) {
    required(result, "the place for the result");
    if (vm->course == FabulaVM::Course::Unstarted) vm->reportCourse();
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
