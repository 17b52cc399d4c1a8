#include <fmt/core.h>

#include <array>

#include "vm/api/vm.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/values.hpp"

namespace fabula::api {
namespace {

Visit& visitOf(FabulaVM& vm) {
  if (vm.visit == nullptr) misuse("this may only be called from a callback");
  return *vm.visit;
}

void convertResult(Play& play, Visit& visit, const FabulaValue& result) {
  try {
    if (result.kind == FABULA_NONE && !canBeNone(play.machine.module(), visit.resultType))
      refuse(fmt::format("none is no {}", typeName(play.machine.module(), visit.resultType)));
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
      machine(catalogue->game, *this, vm.options),
      handles(Internals::of(machine), loads),
      vm_(vm) {}

template <class Call>
void Play::callHost(Visit& visit, const Call& call) {
  const std::size_t posted = vm_.recorder ? machine.state().work.outside.posted.size() : 0;
  vm_.lent.expire();
  vm_.visit = &visit;
  try {
    call();
  } catch (...) {
    vm_.visit = nullptr;
    visit.failure = fmt::format("the host threw: {}", currentProblem().second);
  }
  vm_.visit = nullptr;
  vm_.lent.expire();
  if (visit.failure || (visit.resultType != kVoid && !visit.answered) || vm_.recorder) finishVisit(visit, posted);
}

[[gnu::noinline]] void Play::finishVisit(Visit& visit, std::size_t postedBefore) {
  if (visit.resultType != kVoid && !visit.answered && !visit.deferred && !visit.failure)
    visit.failure = fmt::format("the host gave no result for {}", *visit.name);
  if (vm_.recorder && !leaving) {
    const std::vector<Input>& posted = machine.state().work.outside.posted;
    record::Reply reply{vm_.contacts, visit.deferred, {}, visit.failure, {posted.begin() + postedBefore, posted.end()}};
    if (visit.answered && visit.resultType != kVoid) reply.result = toValue(runtime(), visit.resultType, visit.result);
    const bool matters = reply.takes || reply.result || reply.failure || !reply.posted.empty();
    if (matters && !vm_.recorder->write(reply)) vm_.recorder.reset();
  }
  if (!visit.failure) return;
  const std::vector<TypeId>& layout = machine.module().types[visit.resultType].slots;
  runtime().state.heap.releaseAll(visit.result, layout);
  std::fill_n(visit.result, layout.size(), 0);
  throw ScriptError(*visit.failure);
}

void Play::effect(const Effect& effect) {
  ++vm_.contacts;
  Loan loan;
  const std::string name(effect.name);
  const FabulaEffect lent{effect.time, name.c_str(), loan.lend(effect.arguments, &handles), effect.arguments.size()};
  Visit visit{.effect = &effect};
  callHost(visit, [&] { vm_.config.effect(&vm_, vm_.config.user, &lent); });
}

bool Play::takeOver(u64 request, const Effect& effect) {
  ++vm_.contacts;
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
                          path.size(),
                          resuming};
  Visit visit{.effect = &effect};
  callHost(visit, [&] { visit.deferred = vm_.config.take_over(&vm_, vm_.config.user, &offer); });
  return visit.deferred;
}

void Play::cancel(u64 request) {
  ++vm_.contacts;
  if (vm_.config.cancel == nullptr) return;
  Visit visit;
  callHost(visit, [&] { vm_.config.cancel(&vm_, vm_.config.user, request); });
}

Host::Native Play::callNative(FunctionId id, std::span<const Slot> arguments, std::span<Slot> result, u64 request) {
  const Bindings::Binding* binding = links.functions[id];
  if (binding == nullptr) return Native::Unbound;
  ++vm_.contacts;
  const Function& native = machine.module().functions[id];
  const std::span<const TypeId> parameters = std::span(native.parameters).subspan(native.owner ? 1 : 0);
  const Slot* next = arguments.data() + (native.owner ? 1 : 0);

  std::array<FabulaValue, 8> few;
  std::vector<FabulaValue> many(parameters.size() > few.size() ? parameters.size() : 0);
  FabulaValue* values = many.empty() ? few.data() : many.data();
  Loan loan;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const bool plain = readPlain(parameters[i], next, values[i]);
    if (!plain) values[i] = loan.lend(toValue(runtime(), parameters[i], next), &handles);
    next += plain ? plainSlots(parameters[i]) : slotCount(machine.module().types, parameters[i]);
  }
  const FabulaCall call{binding->user, native.owner ? handles.publish(arguments[0]) : 0, values, parameters.size(),
                        resuming};
  Visit visit{&binding->name, native.result, result.data(), request};
  callHost(visit, [&] { binding->first(&vm_, &call); });
  return visit.deferred ? Native::Pending : Native::Done;
}

void Play::fetchNative(Slot entity, const Variable& variable) {
  ++vm_.contacts;
  const Bindings::Binding* binding = links.of(variable);
  if (binding == nullptr) return;
  std::vector<Slot> result(slotCount(machine.module().types, variable.type));
  const FabulaCall call{binding->user, handles.publish(entity)};
  Visit visit{&binding->name, variable.type, result.data()};
  callHost(visit, [&] { binding->first(&vm_, &call); });
  storeVariable(runtime(), entity, variable, result.data());
}

void Play::flushNative(Slot entity, const Variable& variable) {
  ++vm_.contacts;
  const Bindings::Binding* binding = links.of(variable);
  if (binding == nullptr) return;
  Loan loan;
  const FabulaValue value = loan.lend(toValue(runtime(), variable.type, slotsOf(entity, variable)), &handles);
  const FabulaCall call{binding->user, handles.publish(entity), &value, 1};
  Visit visit;
  callHost(visit, [&] { binding->second(&vm_, &call); });
}

void Play::announce(Slot entity, FabulaCallback Bindings::Binding::*which) {
  ++vm_.contacts;
  const Bindings::Binding* binding = links.classes[runtime().find(entity)->type];
  if (binding == nullptr || binding->*which == nullptr) return;
  const FabulaCall call{.user = binding->user, .self = handles.publish(entity), .resumed = resuming};
  Visit visit;
  callHost(visit, [&] { (binding->*which)(&vm_, &call); });
}

void Play::nativeCreated(Slot entity) { announce(entity, &Bindings::Binding::first); }
void Play::nativeDestroyed(Slot entity) { announce(entity, &Bindings::Binding::second); }

void Play::takeLeave(const Play* heir) noexcept {
  leaving = true;
  const auto tell = [&](const auto& news) {
    try {
      news();
    } catch (...) {
      vm_.remember(currentProblem().second);  // There is no script left to fail.
    }
  };
  for (const auto& pending : machine.state().tasks.requests) {
    if (heir == nullptr || !heir->machine.state().tasks.requests.contains(pending.first))
      tell([&] { cancel(pending.first); });
  }
  for (const u32 row : machine.state().entities.order) {
    const Entity* kept = heir != nullptr ? findLive(heir->machine.state(), runtime().handleOf(row)) : nullptr;
    if (row != 0 && (kept == nullptr || !heir->machine.game()->program().classes[kept->type].native))
      tell([&] { nativeDestroyed(runtime().handleOf(row)); });
  }
}

}  // namespace fabula::api

using namespace fabula;
using namespace fabula::api;

FabulaStatus fabula_return(FabulaVM* vm, FabulaValue result) {
  return reading(vm, [&](Play& play) {
    Visit& visit = visitOf(*vm);
    visit.answered = true;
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
  return reading(vm, [&](Play&) { visitOf(*vm).failure = textIn(message, "the message"); });
}
