#include <fmt/core.h>

#include <array>

#include "vm/api/vm.hpp"
#include "vm/events/values.hpp"

namespace fabula::api {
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
  options.trace = config.effect != nullptr ? Options::Trace::Everything : Options::Trace::Speech;  // For the view.
  options.offerRequests = config.take_over != nullptr;
  return options;
}

Visit& visitOf(FabulaVM& vm) {
  if (vm.visit == nullptr) misuse("this may only be called from a callback");
  return *vm.visit;
}

void convertResult(Play& play, Visit& visit, const FabulaValue& result) {
  try {
    assignValue(play.runtime(), visit.resultType, copyIn(result, &play.handles), visit.result);
  } catch (const std::runtime_error& error) {
    visit.failure = fmt::format("the host's result for {} doesn't fit: {}", *visit.name, error.what());
    throw;
  }
}

}  // namespace

Play::Play(FabulaVM& vm, std::shared_ptr<const Catalogue> game, u32 loadsBefore)
    : catalogue(std::move(game)),
      loads(loadsBefore),
      links(catalogue->game->module(), vm.bindings),
      machine(catalogue->game, *this, optionsFrom(vm.config)),
      handles(Internals::of(machine), loads),
      vm_(vm) {
  if (!vm.language.empty()) machine.setLanguage(vm.language);
}

template <class Call>
void Play::callHost(Visit& visit, const Call& call) {
  if (vm_.incoming.get() == this) vm_.adoptIncoming();
  vm_.visit = &visit;
  try {
    call();
  } catch (...) {
    vm_.visit = nullptr;
    visit.failure = fmt::format("the host threw: {}", currentProblem().second);
  }
  vm_.visit = nullptr;
  if (!visit.failure) return;
  runtime().state.heap.releaseAll(visit.result, machine.module().types[visit.resultType].slots);
  throw ScriptError(*visit.failure);
}

void Play::effect(const Effect& effect) {
  if (vm_.config.effect == nullptr) return;
  Loan loan;
  const std::string name(effect.name);
  const FabulaEffect lent{effect.time, name.c_str(), loan.lend(effect.arguments, &handles), effect.arguments.size()};
  Visit visit{.effect = &effect};
  callHost(visit, [&] { vm_.config.effect(&vm_, vm_.config.user, &lent); });
}

bool Play::takeOver(u64 request, const Effect& effect) {
  const Tasks& tasks = machine.state().tasks;
  const Task& task = tasks.rows[tasks.requests.at(request)];
  std::vector<FabulaPoint> path;
  for (const Point point : task.path) path.push_back({point.x, point.y});
  Loan loan;
  const std::string name(effect.name);
  const FabulaOffer offer{request,
                          {effect.time, name.c_str(), loan.lend(effect.arguments, &handles), effect.arguments.size()},
                          std::max<Micros>(task.due - effect.time, 0),
                          path.data(),
                          path.size()};
  bool taken = false;
  Visit visit{.effect = &effect};
  callHost(visit, [&] { taken = vm_.config.take_over(&vm_, vm_.config.user, &offer); });
  return taken;
}

void Play::cancel(u64 request) {
  if (vm_.config.cancel == nullptr) return;
  Visit visit;
  callHost(visit, [&] { vm_.config.cancel(&vm_, vm_.config.user, request); });
}

Host::Native Play::callNative(FunctionId id, std::span<const Slot> arguments, std::span<Slot> result, u64 request) {
  const Bindings::Binding* binding = links.functions[id];
  if (binding == nullptr) return Native::Unbound;
  const Function& native = machine.module().functions[id];
  const std::span<const TypeId> parameters = std::span(native.parameters).subspan(native.owner ? 1 : 0);
  const Slot* next = arguments.data() + (native.owner ? 1 : 0);

  std::array<FabulaValue, 8> few;
  std::vector<FabulaValue> many(parameters.size() > few.size() ? parameters.size() : 0);
  FabulaValue* values = many.empty() ? few.data() : many.data();
  Loan loan;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!readPlain(parameters[i], next, values[i])) {
      values[i] = loan.lend(toValue(runtime(), parameters[i], next), &handles);
    }
    next += slotCount(machine.module().types, parameters[i]);
  }
  const FabulaCall call{binding->user, native.owner ? handles.publish(arguments[0]) : 0, values, parameters.size()};
  Visit visit{&binding->name, native.result, result.data(), request};
  callHost(visit, [&] { binding->first(&vm_, &call); });
  return visit.deferred ? Native::Pending : Native::Done;
}

void Play::fetchNative(Slot entity, const Variable& variable) {
  const Bindings::Binding* binding = links.of(variable);
  if (binding == nullptr) return;
  std::vector<Slot> result(slotCount(machine.module().types, variable.type));
  const FabulaCall call{binding->user, handles.publish(entity)};
  Visit visit{&binding->name, variable.type, result.data()};
  callHost(visit, [&] { binding->first(&vm_, &call); });
  store(entity, variable, result);
}

void Play::flushNative(Slot entity, const Variable& variable) {
  const Bindings::Binding* binding = links.of(variable);
  if (binding == nullptr) return;
  Loan loan;
  const FabulaValue value = loan.lend(toValue(runtime(), variable.type, slotsOf(entity, variable)), &handles);
  const FabulaCall call{binding->user, handles.publish(entity), &value, 1};
  Visit visit;
  callHost(visit, [&] { binding->second(&vm_, &call); });
}

void Play::announce(Slot entity, FabulaCallback Bindings::Binding::*which) {
  const Bindings::Binding* binding = links.classes[runtime().find(entity)->type];
  if (binding == nullptr || binding->*which == nullptr) return;
  const FabulaCall call{binding->user, handles.publish(entity)};
  Visit visit;
  callHost(visit, [&] { (binding->*which)(&vm_, &call); });
}

void Play::nativeCreated(Slot entity) { announce(entity, &Bindings::Binding::first); }
void Play::nativeDestroyed(Slot entity) { announce(entity, &Bindings::Binding::second); }

void Play::takeLeave() noexcept {
  const auto tell = [&](const auto& news) {
    try {
      news();
    } catch (...) {
      vm_.remember(currentProblem().second);  // There is no script left to fail.
    }
  };
  for (const auto& pending : machine.state().tasks.requests) tell([&] { cancel(pending.first); });
  for (const u32 row : machine.state().entities.order) {
    if (row != 0) tell([&] { nativeDestroyed(runtime().handleOf(row)); });
  }
}

Slot* Play::slotsOf(Slot entity, const Variable& variable) {
  return (entity == 0 ? runtime().state.globals.data() : runtime().fieldsOf(*runtime().find(entity))) + variable.slot;
}

void Play::store(Slot entity, const Variable& variable, std::span<const Slot> slots) {
  if (entity != 0 && variable.slot == kPositionSlot) runtime().moved(entity);
  runtime().state.heap.releaseAll(slotsOf(entity, variable), machine.module().types[variable.type].slots);
  std::ranges::copy(slots, slotsOf(entity, variable));
}

}  // namespace fabula::api

using namespace fabula;
using namespace fabula::api;

FabulaStatus fabula_return(FabulaVM* vm, FabulaValue result) {
  return reading(vm, [&](Play& play) {
    Visit& visit = visitOf(*vm);
    if (writePlain(visit.resultType, result, visit.result)) return;
    if (visit.resultType != kVoid) return convertResult(play, visit, result);
    if (result.kind != FABULA_NONE) misuse("this callback has no result");
  });
}

FabulaStatus fabula_defer(FabulaVM* vm, FabulaRequest* request) {
  return reading(vm, [&](Play&) {
    Visit& visit = visitOf(*vm);
    if (visit.request == 0) misuse("only a latent function can be finished later");
    *required(request, "the place for the request") = visit.request;
    visit.deferred = true;
  });
}

FabulaStatus fabula_fail(FabulaVM* vm, const char* message) {
  return reading(vm, [&](Play&) { visitOf(*vm).failure = required(message, "the message"); });
}
