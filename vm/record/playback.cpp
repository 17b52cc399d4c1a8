#include "vm/record/playback.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/inputs.hpp"
#include "vm/events/values.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::record {
namespace {

[[noreturn]] void goAstray() {
  throw FormatError(FormatError::Kind::Damaged,
                    "the game goes another way than its record: was that made by another version of Fabula?");
}

}  // namespace

Outside::Playback& Playback::cursor() const { return Internals::of(*machine_).state.work.outside.playback; }
bool Playback::isEvaluating() const { return !machine_->state().work.snippets.empty(); }

std::optional<Opening> Playback::nextOpening() const {
  u64 place = reached_;
  if (!hasMore() || !tape.holds<Opening>(place)) return std::nullopt;
  return std::get<Opening>(tape.read(place));
}

Options Playback::optionsOf(const Opening& opening) {
  return {.frame = opening.frame,
          .seed = opening.seed,
          .maxSteps = opening.maxSteps,
          .maxMemory = opening.maxMemory,
          .offerRequests = opening.offerRequests};
}

void Playback::follow(Machine& machine) {
  machine_ = &machine;
  audience_ = std::exchange(Internals::of(machine).host, static_cast<Host*>(this));
  machine.setDriver(this);
}

void Playback::open(const Opening& opening) {
  unbound_ = opening.unbound;
  effects_ = opening.effects;
  if (!opening.language.empty()) machine_->setLanguage(opening.language);
  Internals::of(*machine_).state.tasks.nextOrder = opening.nextOrder;
  if (opening.save.empty()) return;
  const Outside::Playback kept = cursor();
  const std::string save(opening.save.begin(), opening.save.end());
  try {
    const LoadOutcome outcome = restoreGame(*machine_, save, true, opening.kept ? &*opening.kept : nullptr);
    cursor() = {kept.next, kept.end, 0, true};
    introduceGame(*machine_, outcome);
  } catch (const ScriptError&) {
    goAstray();
  }
  machine_->drain();
}

void Playback::admit() {
  cursor().next = reached_;
  cursor().end = playable();
  while (cursor().next < cursor().end) {
    u64 after = cursor().next;
    const Entry entry = tape.read(after);
    const auto* input = std::get_if<Input>(&entry);
    const bool recovers = input != nullptr && input->kind == Input::Kind::Recover;
    if (input != nullptr && !recovers) {
      if (machine_->failure() && input->kind != Input::Kind::Language) goAstray();
      if (!machine_->failure()) break;
    }
    reached_ = cursor().next = after;
    if (const auto* opening = std::get_if<Opening>(&entry)) return open(*opening);
    if (const auto* reply = std::get_if<Reply>(&entry)) {
      if (reply->contact != Reply::kAfterError) goAstray();
      for (const Input& posted : reply->posted) post(Internals::of(*machine_), posted);
    }
    if (input == nullptr) continue;
    cursor().contacts = 0;
    cursor().running = true;
    if (machine_->give(*input) && recovers) goAstray();
    if (recovers) return;
  }
}

bool Playback::giveNext() {
  Outside::Playback& at = cursor();
  if (at.next >= at.end || tape.holds<Opening>(at.next)) return false;
  const Entry entry = tape.read(at.next);
  reached_ = std::max(reached_, at.next);
  if (const auto* meeting = std::get_if<Rendezvous>(&entry); meeting != nullptr && meeting->now == machine_->now())
    return true;
  const auto* input = std::get_if<Input>(&entry);
  if (input == nullptr || input->kind == Input::Kind::Recover) goAstray();
  at.contacts = 0;
  at.running = !machine_->give(*input) && input->runs();
  return true;
}

Status Playback::drive(Runtime& runtime, Engine& engine) {
  runtime.pauseRequested = false;
  try {
    do {
      if (runtime.state.failure) return Status::Failed;
      if (runtime.state.quit) return Status::Quit;
      if (runtime.pauseRequested) return Status::Paused;
      if (!cursor().running) continue;
      if (const Status status = fabula::run(runtime, engine); status != Status::Idle) return status;
      cursor().running = false;
    } while (giveNext());
    return Status::Idle;
  } catch (const FormatError& error) {
    runtime.state.failure = Failure{.message = error.what()};
    return Status::Failed;
  }
}

Reply Playback::hear() {
  Outside::Playback& at = cursor();
  if (isEvaluating()) return {};
  ++at.contacts;
  u64 after = at.next;
  if (at.next >= at.end || !tape.holds<Reply>(at.next)) return {};
  Reply reply = std::get<Reply>(tape.read(after));
  if (reply.contact != at.contacts) return {};
  reached_ = std::max(reached_, at.next = after);
  for (const Input& posted : reply.posted) post(Internals::of(*machine_), posted);
  if (reply.failure) throw ScriptError(*reply.failure);
  return reply;
}

void Playback::effect(const Effect& effect) {
  audience_->effect(effect);
  if (!effects_ || std::ranges::count(*effects_, effect.name) != 0) hear();
}

Host::Native Playback::callNative(FunctionId id, std::span<const Slot>, std::span<Slot> result, u64 request) {
  if (std::ranges::count(unbound_, id) != 0) return Native::Unbound;
  const Function& native = machine_->module().functions[id];
  if (isEvaluating()) throw ScriptError(fmt::format("{} is the engine's, which isn't here to be asked", native.name));
  const Reply reply = hear();
  if (reply.takes && request != 0) return Native::Pending;
  if (result.empty()) return Native::Done;
  if (!reply.result && cursor().next < cursor().end && !tape.holds<Opening>(cursor().next)) goAstray();
  if (!reply.result) throw ScriptError(fmt::format("the record ends in this call of {}", native.name));
  assignValue(Internals::of(*machine_), native.result, *reply.result, result.data());
  return Native::Done;
}

void Playback::fetchNative(Slot entity, const Variable& variable) {
  const Reply reply = hear();
  if (!reply.result) return;
  std::vector<Slot> slots(slotCount(machine_->module().types, variable.type));
  assignValue(Internals::of(*machine_), variable.type, *reply.result, slots.data());
  storeVariable(Internals::of(*machine_), entity, variable, slots.data());
}

}  // namespace fabula::record
