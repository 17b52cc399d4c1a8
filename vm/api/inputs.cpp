#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

/// Gives the machine the input that `make` gives, and runs what follows from it at this instant.
template <class Make>
FabulaStatus give(FabulaVM* vm, const Make& make) noexcept {
  return whilePlaying(vm, [&](Play& play) { vm->perform(make(play)); });
}

/// Runs towards the machine's goal, within a budget unless that is 0.
void passTime(FabulaVM& vm, u64 steps) {
  struct Budget {
    Machine& machine;
    ~Budget() { machine.setBudget(0); }
  };
  vm.course = FabulaVM::Course::Playing;
  vm.play->machine.setBudget(steps);
  const Budget budget{vm.play->machine};
  vm.run();
  if (vm.course == FabulaVM::Course::Playing) vm.meet();
}

FabulaStatus orPaused(const FabulaVM* vm, FabulaStatus status) {
  return status == FABULA_OK && vm->course == FabulaVM::Course::Paused ? FABULA_PAUSED : status;
}

/// A verb or a thing, whose letter case is free as in a click.
template <class Id, class Row>
Id wordNamed(const Program::ByName<Id>& index, const Table<Id, Row>& rows, const char* noun, const char* name) {
  if (const auto exact = index.find(std::string_view(required(name, "a name"))); exact != index.end())
    return exact->second;
  std::vector<std::string_view> names;
  for (const Row& row : rows) names.push_back(row.name);
  const u32 found = findSpelling(names, name);
  if (found == kNone) refuseUnknown(noun, name);
  return Id(found);
}

ThingId thingNamed(Play& play, const char* name) {
  const ThingId thing = play.machine.thingCalled(required(name, "a name"));
  if (!thing) refuseUnknown("thing", name);
  return thing;
}

}  // namespace

FabulaStatus fabula_start(FabulaVM* vm) {
  return changing(vm, [&](Play&) {
    if (vm->course == FabulaVM::Course::Stopped || vm->course == FabulaVM::Course::Quit) vm->reportCourse();
    if (vm->course != FabulaVM::Course::Unstarted) misuse("the game has started already");
    vm->give({Input::Kind::Start});
    passTime(*vm, 0);
  });
}

FabulaStatus fabula_advance(FabulaVM* vm, int64_t duration) { return fabula_advance_within(vm, duration, 0); }

FabulaStatus fabula_advance_within(FabulaVM* vm, int64_t duration, uint64_t steps) {
  return orPaused(vm, whilePlaying(vm, [&](Play&) {
                    if (duration < 0) misuse("time can't go back");
                    vm->give({Input::Kind::Advance, 0, intSlot(duration)});
                    passTime(*vm, steps);
                  }));
}

FabulaStatus fabula_resume(FabulaVM* vm, uint64_t steps) {
  return orPaused(vm, changing(vm, [&](Play&) {
                    if (vm->course == FabulaVM::Course::Playing) misuse("no advance is paused");
                    if (vm->course != FabulaVM::Course::Paused) vm->reportCourse();
                    passTime(*vm, steps);
                  }));
}

FabulaStatus fabula_settle(FabulaVM* vm) {
  return whilePlaying(vm, [&](Play&) {
    vm->give({Input::Kind::Settle});
    passTime(*vm, 0);
  });
}

FabulaStatus fabula_sentence(FabulaVM* vm, const char* verb, const char* first, const char* second) {
  return give(vm, [&](Play& play) {
    const VerbId action = wordNamed(play.catalogue->verbs, play.machine.module().verbs, "verb", verb);
    const ThingId object =
        first == nullptr && second == nullptr && play.machine.standsAlone(action) ? ThingId() : thingNamed(play, first);
    const ThingId other = second == nullptr ? ThingId() : thingNamed(play, second);
    return Input{Input::Kind::Sentence, action.index, 0, "", {Value::ofInt(object.index), Value::ofInt(other.index)}};
  });
}

FabulaStatus fabula_click(FabulaVM* vm, const char* name) {
  return give(vm, [&](Play&) { return Input{.kind = Input::Kind::Click, .text = textIn(name, "the name")}; });
}

FabulaStatus fabula_key(FabulaVM* vm, const char* name) {
  return give(vm, [&](Play&) { return Input{.kind = Input::Kind::Key, .text = textIn(name, "the name")}; });
}

FabulaStatus fabula_walk(FabulaVM* vm, double x, double y) {
  return give(vm, [&](Play&) { return Input{.kind = Input::Kind::Walk, .values = {Value::ofPoint({x, y})}}; });
}

FabulaStatus fabula_answer(FabulaVM* vm, FabulaValue answer) {
  return give(
      vm, [&](Play& play) { return Input{.kind = Input::Kind::Answer, .values = {copyIn(answer, &play.handles)}}; });
}

FabulaStatus fabula_fire(FabulaVM* vm, const char* event) {
  return posting(vm,
                 [&](Play&) { vm->perform({.kind = Input::Kind::Fire, .text = textIn(event, "the event's name")}); });
}

FabulaStatus fabula_finish(FabulaVM* vm, FabulaRequest request, const FabulaValue* result) {
  return posting(vm, [&](Play& play) {
    const bool justDeferred = vm->visit != nullptr && vm->visit->deferred && vm->visit->request == request;
    if (!justDeferred && !play.machine.state().tasks.requests.contains(request))
      misuse("this request isn't pending: it may have been finished or cancelled");
    vm->perform({Input::Kind::Finish, 0, request, "", {result == nullptr ? Value() : copyIn(*result, &play.handles)}});
  });
}
