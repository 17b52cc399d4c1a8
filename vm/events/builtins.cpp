#include "vm/events/builtins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/places.hpp"
#include "vm/events/production.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/stage.hpp"
#include "vm/events/values.hpp"
#include "vm/events/waits.hpp"
#include "vm/events/walkers.hpp"
#include "vm/heap/ascii.hpp"
#include "vm/support/maths.hpp"

namespace fabula {
namespace {

i64 truncated(double number) {
  if (!(number >= -0x1p63 && number < 0x1p63)) {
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
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

double parseReal(std::string_view text) {
  const std::optional<double> number = parsed<double>(text);
  if (!number || !std::isfinite(*number)) {
    throw ScriptError(fmt::format("{} is not a number", jsonString(text.substr(0, codePointOffset(text, 60)))));
  }
  return *number;
}

i64 parseInt(std::string_view text) {
  const std::optional<i64> whole = parsed<i64>(text);
  return whole ? *whole : truncated(parseReal(text));
}

u32 textLength(Runtime& runtime, Slot string) {
  const u32 length = codePointsOf(runtime.state.heap, string);
  runtime.spend(scanSteps(runtime.state.heap.size(string), length));
  return length;
}

Slot substring(Runtime& runtime, Slot string, i64 from, i64 count) {
  Heap& heap = runtime.state.heap;
  if (count < 0) throw ScriptError(fmt::format("substring can't take {} code points", count));
  const u64 length = codePointsOf(heap, string);
  if (from < 0 || static_cast<u64>(from) > length) {
    throw ScriptError(fmt::format("index {} is out of range: the text's length is {}", from, length));
  }
  const ByteRange part = bytesOfCodePoints(heap, string, length, static_cast<u64>(from), static_cast<u64>(count));
  runtime.spend(substringSteps(heap.size(string), length, part.size));
  return heap.makeString(std::string(heap.text(string).substr(part.begin, part.size)));
}

Point normalized(Point point) {
  const double size = length(point);
  return size == 0 ? point : Point{point.x / size, point.y / size};
}

bool callPure(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result) {
  const Heap& heap = runtime.state.heap;
  const double real = asReal(arguments[0]);
  const i64 integer = asInt(arguments[0]);
  switch (builtin) {
    using enum Builtin;
    case ToInt:
    case Trunc: *result = intSlot(truncated(real)); break;
    case Round: *result = intSlot(truncated(real - std::remainder(real, 1.0))); break;
    case ParseInt: *result = intSlot(parseInt(heap.text(arguments[0]))); break;
    case ParseReal: *result = realSlot(parseReal(heap.text(arguments[0]))); break;
    case TextLength: *result = textLength(runtime, arguments[0]); break;
    case Substring: *result = substring(runtime, arguments[0], asInt(arguments[1]), asInt(arguments[2])); break;
    case Sqrt:
      if (real < 0) throw ScriptError(fmt::format("{} has no square root", formatReal(real)));
      *result = realSlot(std::sqrt(real));
      break;
    case AbsInt:
      if (integer == std::numeric_limits<i64>::min()) failOverflow();
      *result = intSlot(integer < 0 ? -integer : integer);
      break;
    case AbsReal: *result = realSlot(std::fabs(real)); break;
    case Sin: *result = realSlot(sine(real)); break;
    case Cos: *result = realSlot(cosine(real)); break;
    case MinInt: *result = intSlot(std::min(integer, asInt(arguments[1]))); break;
    case MaxInt: *result = intSlot(std::max(integer, asInt(arguments[1]))); break;
    case MinReal: *result = realSlot(std::min(real, asReal(arguments[1]))); break;
    case MaxReal: *result = realSlot(std::max(real, asReal(arguments[1]))); break;
    case Distance: *result = realSlot(distance(asPoint(arguments), asPoint(arguments + 2))); break;
    case PointLength: *result = realSlot(length(asPoint(arguments))); break;
    case Normalize: storePoint(result, normalized(asPoint(arguments))); break;
    default: return false;
  }
  return true;
}

Slot stateName(Runtime& runtime, Slot handle) {
  const Entity* entity = runtime.find(handle);
  if (entity == nullptr) failNoEntity(handle);
  if (entity->state == kNone) return 0;
  return runtime.state.heap.makeString(runtime.module.classes[entity->type].states[entity->state].name);
}

bool callGameBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result) {
  State& state = runtime.state;
  switch (builtin) {
    using enum Builtin;
    case Log:
    case Print: break;
    case Quit: state.quit = runtime.pauseRequested = true; break;
    case FireEvent: queueEvent(runtime, arguments[0]); break;
    case Random: *result = intSlot(drawRandom(runtime, asInt(arguments[0]))); break;
    case Time: *result = realSlot(static_cast<double>(state.now) / 1e6); break;
    case TimeInMillis: *result = realSlot(static_cast<double>(state.now) / 1e3); break;
    case DeltaTime: *result = realSlot(static_cast<double>(runtime.options.frame) / 1e6); break;
    case StateName: *result = stateName(runtime, arguments[0]); break;
    case EntityNamed:
      runtime.spend(state.entities.order.size() / 8);
      *result = entityNamed(runtime, state.heap.text(arguments[0]));
      break;
    case Sender: *result = state.work.activations.back().sender; break;
    case Delay: waitFor(runtime, Wait::Delay, asReal(arguments[0]) * 1e3); break;
    case WaitSeconds: waitFor(runtime, Wait::Seconds, asReal(arguments[0]) * 1e6); break;
    case WalkTo: walkEntity(runtime, asPoint(arguments)); break;
    case WaitEvent: {
      std::string name(state.heap.text(arguments[0]));
      if (const TaskId task = suspend(runtime, Wait::Event)) awaitEvent(runtime, task, std::move(name));
      break;
    }
    case WaitTurn: waitForTurn(runtime); break;
    case GetPlayerInput:
      if (const TaskId task = suspendStateCode(runtime, Wait::Answer)) awaitAnswer(runtime, task);
      break;
    default: return false;
  }
  return true;
}

Options::Trace traceLevel(Builtin builtin) {
  using enum Builtin;
  const bool speech =
      builtin == Log || builtin == Print || builtin == SayLine || builtin == SayLineFor || builtin == Quit;
  return speech ? Options::Trace::Speech : Options::Trace::Everything;
}

void callUntraced(Runtime& runtime, const BuiltinInfo& info, const Slot* arguments, Slot* result) {
  if (info.home == BuiltinHome::World) return callWorldBuiltin(runtime, info.id, arguments, result);
  if (!callPure(runtime, info.id, arguments, result) && !callGameBuiltin(runtime, info.id, arguments, result) &&
      !callStageBuiltin(runtime, info.id, arguments, result) &&
      !callProductionBuiltin(runtime, info.id, arguments, result)) {
    throw ScriptError(fmt::format("{} can't be called like this", info.name));
  }
}

/// Whether a built-in takes or gives a text, and so costs its length. Two know better what they cost.
constexpr bool kPaysForTexts[] = {
#define FABULA_BUILTIN(id, name, home, parameters, result, ...)                                      \
  std::string_view(parameters result).find_first_of("sx") != std::string_view::npos &&Builtin::id != \
      Builtin::TextLength &&Builtin::id != Builtin::Substring,
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
};

[[gnu::noinline]] void callWithTexts(Runtime& runtime, const BuiltinInfo& info, const Slot* arguments, Slot* result) {
  const Heap& heap = runtime.state.heap;
  u64 bytes = 0;
  const Slot* argument = arguments;
  for (const char letter : info.parameters) {
    if (letter == 's' || letter == 'x') bytes += heap.size(*argument);
    argument += letter == 'p' ? 2 : 1;
  }
  if (bytes >= kLongText) runtime.checkSteps();
  runtime.spend(bytes / (info.is(kTraced) ? kPrintedBytes : kScannedBytes / 2));
  callUntraced(runtime, info, arguments, result);
  if (info.result == "s") runtime.spend(2 * u64{heap.size(*result)} / kCopiedBytes);
}

void dispatch(Runtime& runtime, const BuiltinInfo& info, const Slot* arguments, Slot* result) {
  if (kPaysForTexts[static_cast<u8>(info.id)]) return callWithTexts(runtime, info, arguments, result);
  callUntraced(runtime, info, arguments, result);
}

}  // namespace

void failOverflow() { throw ScriptError("int overflow: the result doesn't fit in 64 bits"); }
void failDivision() { throw ScriptError("division by zero"); }

std::vector<Value> argumentValues(const Runtime& runtime, Builtin builtin, const Slot* arguments) {
  std::vector<Value> values;
  for (const char letter : infoOf(builtin).parameters) {
    const TypeId type = signatureType(letter);
    values.push_back(toValue(runtime, type, arguments));
    arguments += slotCount(runtime.module.types, type);
  }
  return values;
}

void callBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result) {
  const BuiltinInfo& info = infoOf(builtin);
  if (!info.is(kTraced) || !runtime.traces(traceLevel(builtin))) return dispatch(runtime, info, arguments, result);
  // Read before, since a wait releases the arguments; traced after, since what fails didn't happen.
  std::vector<Value> values = argumentValues(runtime, builtin, arguments);
  dispatch(runtime, info, arguments, result);
  runtime.emit(builtin == Builtin::Print ? "log" : info.name, std::move(values));
}

// SplitMix64: its whole state is one number, and any seed is a good one.
u64 nextRandom(State& state) {
  u64 bits = state.random += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

i64 drawRandom(Runtime& runtime, i64 range) {
  if (range < 1) throw ScriptError(fmt::format("random needs at least 1 outcome, not {}", range));
  std::optional<i64> chosen;
  if (std::deque<i64>& rolls = runtime.state.rolls; !rolls.empty()) {
    chosen = rolls.front();
    rolls.pop_front();
  } else {
    chosen = runtime.host->draw(range);
  }
  if (chosen && (*chosen < 0 || *chosen >= range)) {
    throw ScriptError(fmt::format("the roll {} is outside this draw's range, 0 to {}", *chosen, range - 1));
  }
  if (chosen) return *chosen;
  const auto outcomes = static_cast<u64>(range);
  const u64 uneven = -outcomes % outcomes;  // Below this, the low outcomes would come up once more than the others.
  u64 bits = nextRandom(runtime.state);
  while (bits < uneven) bits = nextRandom(runtime.state);
  return static_cast<i64>(bits % outcomes);
}

}  // namespace fabula
