// Profiles and records, which a shipped runtime may leave out.

#include "vm/api/vm.hpp"
#include "vm/bytecode/format.hpp"
#include "vm/profile/profile.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

constexpr bool kDebugging = FABULA_DEBUGGING;

/// Where it is left out, nothing names the work, so nothing links it.
template <class Work>
FabulaStatus debugging(FabulaVM* vm, const Work& work) {
  return changing(vm, [&](Play& play) {
    if constexpr (kDebugging) {
      work(play);
    } else {
      refuse("this runtime was built without FABULA_DEBUGGING");
    }
  });
}

class Stream final : public Recorder {
 public:
  Stream(FabulaWrite writes, FabulaRead reads, void* user) : write_(writes), read_(reads), user_(user) {}

  bool write(const record::Entry& entry) override { return put(record::encode(entry)); }

  bool open(Play& play, std::string_view save, const Identities* kept, u64 nextOrder) override {
    if (!game_ && !put(seal(record::kRecordFormat, ""))) return false;
    const Options& options = play.runtime().options;
    record::Opening opening{.save = {save.begin(), save.end()},
                            .nextOrder = nextOrder,
                            .frame = options.frame,
                            .seed = options.seed,
                            .maxSteps = options.maxSteps,
                            .maxMemory = options.maxMemory,
                            .offerRequests = options.offerRequests,
                            .language = options.language};
    const Module& module = play.machine.module();
    if (std::exchange(game_, play.machine.game()) != game_) {
      const std::string bytes = writeModule(module);
      opening.module.assign(bytes.begin(), bytes.end());
    }
    if (kept != nullptr) opening.kept = *kept;
    if (options.effects) opening.effects.emplace(options.effects->begin(), options.effects->end());
    for (const FunctionId id : module.functions.ids()) {
      if (module.functions[id].native && play.links.functions[id] == nullptr) opening.unbound.push_back(id);
    }
    return write(opening);
  }

  bool meet(Micros now) override { return read_ == nullptr || (write(record::Rendezvous{now}) && read_(user_) >= 0); }

 private:
  bool put(std::string_view bytes) const { return write_(user_, bytes.data(), bytes.size()); }

  FabulaWrite write_;
  FabulaRead read_;
  void* user_;
  std::shared_ptr<const Game> game_;
};

FabulaStatus startStream(FabulaVM* vm, FabulaWrite write, FabulaRead read, void* user) {
  const FabulaStatus status = debugging(vm, [&](Play& play) {
    if (write == nullptr) return vm->recorder.reset();
    if (vm->recorder) misuse("this VM has a record or a stream already");
    auto stream = std::make_unique<Stream>(write, read, user);
    if (vm->course == FabulaVM::Course::Unstarted) {
      if (stream->open(play, "", nullptr, 1)) vm->recorder = std::move(stream);
      return vm->meet();
    }
    // The game goes on from the same save as its replay, so that both number their entities and requests alike.
    vm->requirePlaying();
    vm->comeToRest();
    Identities kept;
    const std::string save = saveGame(play.machine, kept);
    vm->load(play.catalogue, save, false, &kept, [&] { vm->recorder = std::move(stream); });
  });
  if (status != FABULA_OK || write == nullptr || vm->recorder) return status;
  return reading(vm, [](Play&) { refuse("the stream ended as it began"); });
}

Value rowsOf(const Module& module, const profile::Profile& profile) {
  Value rows = Value::ofList({});
  for (const auto* list : {&profile.rows, &profile.lines}) {
    for (const profile::Profile::Row& row : *list) {
      const bool placed = row.location.file < module.files.size();
      rows.items.push_back(recordOf({{"kind", Value::ofString(std::string(row.kind))},
                                     {"name", Value::ofString(row.name)},
                                     {"file", Value::ofString(placed ? module.files[row.location.file].path : "")},
                                     {"line", Value::ofInt(placed ? row.location.line : 0)},
                                     {"calls", Value::ofInt(asInt(row.calls))},
                                     {"own", Value::ofInt(asInt(row.own))},
                                     {"total", Value::ofInt(asInt(row.total))}}));
    }
  }
  return rows;
}

}  // namespace

FabulaStatus fabula_profile(FabulaVM* vm, FabulaClock clock, void* user) {
  return debugging(vm, [&](Play& play) {
    play.machine.setDriver(nullptr);
    vm->profileNewPlay = nullptr;
    if (clock == nullptr) return;
    vm->profiled.reset();
    vm->profileNewPlay = [=] {
      Machine& machine = vm->play->machine;
      if (std::exchange(vm->profiled, machine.game()) != machine.game())
        vm->profiler = profile::makeProfiler(machine.game(), [=] { return clock(user); });
      machine.setDriver(vm->profiler.get());
    };
    vm->profileNewPlay();
    vm->lent.expire();
  });
}

FabulaStatus fabula_get_profile(FabulaVM* vm, FabulaProfileForm form, FabulaValue* profile) {
  constexpr std::size_t kMostRows = 30;
  return debugging(vm, [&](Play& play) {
    if (!vm->profiler) misuse("no profile has been started");
    if (form != FABULA_PROFILE_ROWS && form != FABULA_PROFILE_TABLE && form != FABULA_PROFILE_SPEEDSCOPE)
      misuse("there is no such form of a profile");
    *required(profile, "the place for the result") = vm->lent.lend({&vm->profiler, form}, play.handles, [&] {
      const profile::Profile result = static_cast<const profile::Profiler&>(*vm->profiler).result();
      const Module& module = vm->profiled->module();
      if (form == FABULA_PROFILE_ROWS) return rowsOf(module, result);
      return Value::ofString(form == FABULA_PROFILE_TABLE ? tableOf(module, result, kMostRows)
                                                          : speedscopeOf(module, result));
    });
  });
}

FabulaStatus fabula_record(FabulaVM* vm, FabulaWrite write, void* user) {
  return startStream(vm, write, nullptr, user);
}

FabulaStatus fabula_attach(FabulaVM* vm, FabulaWrite write, FabulaRead read, void* user) {
  if (write != nullptr && read == nullptr) return reading(vm, [](Play&) { misuse("the stream's `read` is null"); });
  return startStream(vm, write, read, user);
}

bool fabula_is_recording(const FabulaVM* vm) { return vm != nullptr && vm->recorder; }
