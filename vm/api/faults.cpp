// What follows a run that hasn't reached its goal.

#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

std::string reportOf(const Machine& machine) {
  std::string report = formatFailure(machine.module(), machine.failure().value());
  if (report.ends_with('\n')) report.pop_back();
  return report;
}

FabulaPlace placeOf(const Module& module, const char* routine, Location at) {
  if (at.file >= module.files.size()) return {routine, ""};
  return {routine, module.files[at.file].path.c_str(), at.line, at.column};
}

}  // namespace

bool Play::askAboutError() {
  if (vm_.onError == nullptr) return false;
  const Failure& failure = machine.failure().value();
  std::vector<FabulaPlace> stack;
  for (const Failure::Call& call : failure.stack)
    stack.push_back(placeOf(machine.module(), call.routine.c_str(), call.location));
  const std::string report = reportOf(machine);
  const FabulaFault fault{failure.message.c_str(),
                          report.c_str(),
                          failure.subject.c_str(),
                          failure.row != 0 ? handles.publishRow(failure.row) : handles.publish(failure.entity),
                          placeOf(machine.module(), stack.empty() ? "" : stack[0].routine, failure.location),
                          stack.data(),
                          stack.size()};
  bool goesOn = false;
  Visit visit;
  const std::size_t posted = machine.state().work.outside.posted.size();
  vm_.visit = &visit;
  try {
    goesOn = vm_.onError(&vm_, vm_.onErrorUser, &fault);
  } catch (...) {
    goesOn = false;
  }
  vm_.visit = nullptr;
  vm_.contacts = record::Reply::kAfterError;
  Visit quiet;
  finishVisit(quiet, posted);
  return goesOn && !visit.failure && failure.blame != Failure::Blame::Everything;
}

void FabulaVM::goOn() {
  Machine& machine = play->machine;
  while (machine.failure()) {
    if (!play->askAboutError()) {
      lastFault = reportOf(machine);
      course = Course::Stopped;
      meet();
      reportCourse();
    }
    const std::string report = machine.returned() == nullptr ? reportOf(machine) : "";
    give({Input::Kind::Recover});
    if (!report.empty() && machine.returned() != nullptr) {
      lastFault = report;
      callAborted = true;
    }
    if (runOnce()) return;
  }
  course = machine.hasQuit() ? Course::Quit : Course::Paused;
  if (course == Course::Paused) return;
  meet();
  reportCourse();
}

void FabulaVM::comeToRest() {
  if (course != Course::Stopped) {
    requirePlaying();
    try {
      return perform({Input::Kind::Drain});
    } catch (const Problem&) {
      if (course != Course::Stopped) throw;
    }
  }
  for (const Machine& machine = play->machine; machine.failure();) {
    if (machine.failure()->blame == Failure::Blame::Everything) reportCourse();
    give({Input::Kind::Recover, Input::kOnlyThisInstant});
    if (!runOnce() && machine.failure()) play->askAboutError();
  }
  if (play->machine.hasQuit()) reportCourse();
}

FabulaStatus fabula_on_error(FabulaVM* vm, FabulaErrorHandler handler, void* user) {
  return changing(vm, [&](Play&) {
    vm->onError = handler;
    vm->onErrorUser = user;
  });
}
