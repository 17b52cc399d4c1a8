#include "vm/events/builtins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "vm/bytecode/arithmetic.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/places.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/values.hpp"
#include "vm/events/waits.hpp"
#include "vm/events/walkers.hpp"
#include "vm/heap/ascii.hpp"
#include "vm/support/digits.hpp"

namespace fabula {
namespace {

i64 truncated(double number) {
  if (!fitsInt(number)) {
    throw ScriptError(fmt::format("int overflow: {} doesn't fit in an int", formatReal(number)));
  }
  return static_cast<i64>(number);
}

template <class Number>
std::optional<Number> parsed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t"), last = text.find_last_not_of(" \t");
  if (first == std::string_view::npos) return std::nullopt;
  text = text.substr(first, last + 1 - first);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  return takeNumber(text, number) && text.empty() ? std::optional(number) : std::nullopt;
}

double parseReal(std::string_view text) {
  const std::optional<double> number = parsed<double>(text);
  if (!number || !std::isfinite(*number)) {
    throw ScriptError(fmt::format("{} is not a number", jsonString(text.substr(0, codePointOffset(text, 60)))));
  }
  return *number;
}

constexpr void (*kPrimitives[])(const BuiltinCall&) = {
#define FABULA_BUILTIN(id, name, home, parameters, result, traits, ...) \
  ((traits)&kLowered) != 0 ? nullptr : primitives::id,
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
};

/// Whether a built-in takes or gives a text, and so costs its length.
constexpr bool kPaysForTexts[] = {
#define FABULA_BUILTIN(id, name, home, parameters, result, traits, ...) \
  (((traits)&kMetered) == 0 && std::string_view(parameters result).find_first_of("sx") != std::string_view::npos),
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
};

[[gnu::noinline]] void callWithTexts(const BuiltinCall& call) {
  const Heap& heap = call.state.heap;
  u64 bytes = 0;
  const Slot* argument = call.arguments;
  for (const char letter : call.info.parameters) {
    if (letter == 's' || letter == 'x') bytes += heap.size(*argument);
    argument += letter == 'p' ? 2 : 1;
  }
  if (bytes >= kLongText) call.runtime.checkSteps();
  call.runtime.spend(bytes / (call.info.is(kTraced) ? kPrintedBytes : kScannedBytes / 2));
  kPrimitives[static_cast<u8>(call.info.id)](call);
  if (call.info.result == "s") call.runtime.spend(2 * u64{heap.size(*call.result)} / kCopiedBytes);
}

}  // namespace

void failOverflow() { throw ScriptError("int overflow: the result doesn't fit in 64 bits"); }
void failDivision() { throw ScriptError("division by zero"); }

std::vector<Value> BuiltinCall::values() const {
  std::vector<Value> all;
  all.reserve(info.parameters.size() + 1);  // A line that is being said keeps its fillings there too.
  const Slot* argument = arguments;
  for (const char letter : info.parameters) {
    const TypeId type = signatureType(letter);
    Value& value = all.emplace_back();
    // Texts and numbers are filled in where they stand, which takes a third of the time of making and moving them.
    if (type == kString) {
      value.kind = Value::Kind::String;
      value.text.append(state.heap.text(*argument));
    } else if (type == kReal) {
      value.kind = Value::Kind::Real;
      value.point.x = asReal(*argument);
    } else {
      value = toValue(runtime, type, argument);
    }
    argument += slotCount(runtime.module.types, type);
  }
  return all;
}

void callBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result, ShownLine* shown) {
  const BuiltinInfo& info = infoOf(builtin);
  const BuiltinCall call{runtime, runtime.state, info, arguments, result, shown};
  const auto function = kPaysForTexts[static_cast<u8>(builtin)] ? callWithTexts : kPrimitives[static_cast<u8>(builtin)];
  if (!runtime.tracedBuiltins[static_cast<u8>(builtin)]) return function(call);
  // Read before, since a wait releases the arguments; traced after, since what fails didn't happen.
  std::vector<Value> values = call.values();
  std::vector<LineLabel> labels;
  if (info.wait == Wait::Line) labels.push_back(shown != nullptr ? labelOf(runtime, *shown) : LineLabel());
  function(call);
  const auto tell = [&] { runtime.emit(info.tracedAs, std::move(values), std::move(labels)); };
  info.is(kWaits) ? notifyHost(runtime, tell) : tell();
}

// ---- Numbers and texts

void primitives::AbsReal(const BuiltinCall& call) { call.give(std::fabs(call.real(0))); }
void primitives::MinInt(const BuiltinCall& call) { call.give(std::min(call.integer(0), call.integer(1))); }
void primitives::MaxInt(const BuiltinCall& call) { call.give(std::max(call.integer(0), call.integer(1))); }
void primitives::MinReal(const BuiltinCall& call) { call.give(std::min(call.real(0), call.real(1))); }
void primitives::MaxReal(const BuiltinCall& call) { call.give(std::max(call.real(0), call.real(1))); }
void primitives::Distance(const BuiltinCall& call) { call.give(distance(call.point(0), call.point(2))); }
void primitives::PointLength(const BuiltinCall& call) { call.give(length(call.point(0))); }
void primitives::ParseReal(const BuiltinCall& call) { call.give(parseReal(call.text(0))); }

void primitives::ParseInt(const BuiltinCall& call) {
  const std::optional<i64> whole = parsed<i64>(call.text(0));
  call.give(whole ? *whole : truncated(parseReal(call.text(0))));
}

void primitives::Sqrt(const BuiltinCall& call) {
  if (call.real(0) < 0) throw ScriptError(fmt::format("{} has no square root", formatReal(call.real(0))));
  call.give(std::sqrt(call.real(0)));
}

void primitives::AbsInt(const BuiltinCall& call) {
  if (call.integer(0) == std::numeric_limits<i64>::min()) failOverflow();
  call.give(std::abs(call.integer(0)));
}

void primitives::Normalize(const BuiltinCall& call) {
  const Point point = call.point(0);
  const double size = length(point);
  call.give(size == 0 ? point : Point{point.x / size, point.y / size});
}

void primitives::TextLength(const BuiltinCall& call) {
  call.give(Slot{codePointsOf(call.state.heap, call.arguments[0])});
}

void primitives::Substring(const BuiltinCall& call) {
  const i64 from = call.integer(1), count = call.integer(2);
  if (count < 0) throw ScriptError(fmt::format("substring can't take {} code points", count));
  const u64 length = codePointsOf(call.state.heap, call.arguments[0]);
  if (from < 0 || static_cast<u64>(from) > length) {
    throw ScriptError(fmt::format("index {} is out of range: the text's length is {}", from, length));
  }
  const ByteRange part =
      bytesOfCodePoints(call.state.heap, call.arguments[0], length, static_cast<u64>(from), static_cast<u64>(count));
  call.runtime.spend(part.size / kCopiedBytes);
  call.give(partOf(call.state.heap, call.arguments[0], part));
}

// ---- The run, its time and its entities

void primitives::Log(const BuiltinCall&) {}
void primitives::Print(const BuiltinCall&) {}
void primitives::Quit(const BuiltinCall& call) { call.state.quit = call.runtime.pauseRequested = true; }
void primitives::FireEvent(const BuiltinCall& call) { queueEvent(call.runtime, call.arguments[0]); }
void primitives::Time(const BuiltinCall& call) { call.give(static_cast<double>(call.state.now) / 1e6); }
void primitives::TimeInMillis(const BuiltinCall& call) { call.give(static_cast<double>(call.state.now) / 1e3); }
void primitives::DeltaTime(const BuiltinCall& call) {
  call.give(static_cast<double>(call.runtime.options.frame) / 1e6);
}
void primitives::Sender(const BuiltinCall& call) { call.give(call.state.work.activations.back().sender); }
void primitives::Delay(const BuiltinCall& call) { waitFor(call.runtime, call.info.wait, call.real(0) * 1e3); }
void primitives::WaitSeconds(const BuiltinCall& call) { waitFor(call.runtime, call.info.wait, call.real(0) * 1e6); }
void primitives::WaitTurn(const BuiltinCall& call) { waitForTurn(call.runtime); }
void primitives::WalkTo(const BuiltinCall& call) { walkEntity(call.runtime, call.point(0)); }

void primitives::WaitEvent(const BuiltinCall& call) {
  std::string name(call.text(0));
  if (const TaskId task = suspend(call.runtime, call.info.wait)) awaitEvent(call.runtime, task, std::move(name));
}

void primitives::GetPlayerInput(const BuiltinCall& call) {
  if (const TaskId task = suspendStateCode(call.runtime, call.info.wait)) awaitAnswer(call.runtime, task);
}

void primitives::StateName(const BuiltinCall& call) {
  const Entity* entity = call.runtime.find(call.arguments[0]);
  if (entity == nullptr) failNoEntity(call.arguments[0]);
  if (entity->state != kNone) call.give(call.runtime.module.classes[entity->type].states[entity->state].name);
}

void primitives::EntityNamed(const BuiltinCall& call) {
  call.runtime.spend(call.state.entities.order.size() / 8);
  call.give(entityNamed(call.runtime, call.text(0)));
}

// SplitMix64: its whole state is one number, and any seed is a good one.
u64 nextRandom(State& state) {
  u64 bits = state.random += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

/// A queued roll, or the host's choice, or the generator's.
static void giveDraw(const BuiltinCall& call, i64 range) {
  std::optional<i64> chosen;
  if (std::deque<i64>& rolls = call.state.rolls; !rolls.empty()) {
    chosen = rolls.front();
    rolls.pop_front();
  } else {
    chosen = call.runtime.host->draw(range);
  }
  if (chosen && (*chosen < 0 || *chosen >= range)) {
    throw ScriptError(fmt::format("the roll {} is outside this draw's range, 0 to {}", *chosen, range - 1));
  }
  if (chosen) return call.give(*chosen);
  const auto outcomes = static_cast<u64>(range);
  const u64 uneven = -outcomes % outcomes;  // Below this, the low outcomes would come up once more than the others.
  u64 bits = nextRandom(call.state);
  while (bits < uneven) bits = nextRandom(call.state);
  call.give(bits % outcomes);
}

void primitives::Random(const BuiltinCall& call) {
  const i64 range = call.integer(0);
  if (range < 1) throw ScriptError(fmt::format("random needs at least 1 outcome, not {}", range));
  giveDraw(call, range);
}

void primitives::Shuffle(const BuiltinCall& call) { giveDraw(call, std::max<i64>(call.integer(0), 1)); }

}  // namespace fabula
