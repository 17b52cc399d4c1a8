#include <utility>

#include "vm/tune/run/steps.hpp"

namespace fabula::tune {
namespace {

#define FABULA_PARAMETERS const Operation *at, Slot *r, Context *context, i64 fuel, Slot *self, double last

[[gnu::always_inline]] inline void pass(Handler handler, const Cursor& c) {
  return handler(c.at, c.r, c.context, c.fuel, c.self, c.last);
}

[[gnu::always_inline]] inline void dispatch(const Cursor& c) {
#ifdef FABULA_THREADED
  return pass(c.at->handler, c);
#else
  c.context->cursor = c;
#endif
}

template <Kind kind>
[[gnu::noinline]] void assisted(FABULA_PARAMETERS) {
  static_cast<void>(last);
  Cursor& c = context->cursor;
  c.at = at;
  c.r = r;
  c.fuel = fuel;
  if constexpr (kind == Kind::Finish || kind == Kind::Goto || kind == Kind::Wait) {
    kind == Kind::Finish ? finish(*context) : kind == Kind::Goto ? switchState(*context) : suspend(*context);
    if (context->stop != Context::Stop::Running) return;
    return dispatch({c.at, c.r, context, c.fuel, c.self});
  } else {
    const std::ptrdiff_t selfOffset = self - context->memory;
    if (!assist<kind>(*context, *at, r)) {
      context->stop = Context::Stop::Exit;
      return;
    }
    context->memory = context->heap->arena().data();
    return dispatch({at + 1, r, context, c.fuel, context->memory + selfOffset});
  }
}

/// A store that must copy its array is told apart here, and not in each of the many handlers that hold one.
[[gnu::noinline]] void stopAtExit(FABULA_PARAMETERS) {
  context->cursor = {at, r, context, fuel, self, last};
  if (at->kind == Kind::StoreElement && at->d != 0) return pass(assisted<Kind::StoreElement>, context->cursor);
  context->stop = Context::Stop::Exit;
}

template <Kind kind, Kind... rest>
[[gnu::always_inline]] inline void steps(Cursor& c) {
  const Flow flow = step<kind>(c, *c.at, c.r);
  if constexpr (has(kind, kExits)) {
    if (flow == Flow::Exit) [[unlikely]]
      return pass(stopAtExit, c);
  }
  if constexpr (has(kind, kAssisted) || kind == Kind::Wait || kind == Kind::Finish || kind == Kind::Goto) {
    if (flow == Flow::Assist) return pass(assisted<kind>, c);
  }
  if constexpr (has(kind, kJumps)) {
    if (flow == Flow::Aside) return dispatch(c);
  }
  if constexpr (sizeof...(rest) > 0) {
    return steps<rest...>(c);
  } else {
    return dispatch(c);
  }
}

/// Runs several operations for one dispatch. Those after the first keep handlers of their own, for jumps to them.
template <Kind... kinds>
void handle(FABULA_PARAMETERS) {
  Cursor c{at, r, context, fuel, self, last};
  return steps<kinds...>(c);
}

constexpr Handler kSingles[] = {
#define FABULA_OPERATION(name, traits) handle<Kind::name>,
#include "vm/tune/operations.def"
#undef FABULA_OPERATION
};

constexpr u32 kLongestSequence = 4;

/// As in a Census.
constexpr u32 extended(u32 key, Kind kind) { return key << 8 | (static_cast<u32>(kind) + 1); }

struct Sequence {
  u32 key;
  Handler handler;
};

template <Kind... kinds>
constexpr Sequence sequence() {
  static_assert(sizeof...(kinds) <= kLongestSequence);
  u32 key = 0;
  ((key = extended(key, kinds)), ...);
  return {key, handle<kinds...>};
}

#ifdef FABULA_NO_SEQUENCES
constexpr std::array<Sequence, 0> kSequences{};
#else
constexpr auto kSequences = [] {
  using enum Kind;
  auto all = std::to_array<Sequence>({
#define FABULA_SEQUENCE(...) sequence<__VA_ARGS__>(),
#include "vm/tune/run/sequences.def"
#undef FABULA_SEQUENCE
  });
  std::sort(all.begin(), all.end(), [](const Sequence& a, const Sequence& b) { return a.key < b.key; });
  return all;
}();
#endif

const Operation* usualSuccessor(const Operation& operation) {
  if (has(operation.kind, kEnds)) return nullptr;
  return has(operation.kind, kUsuallyJumps) ? targetOf(operation) : &operation + 1;
}

void countAndHandle(FABULA_PARAMETERS) {
  const u32 key = context->recentKinds = extended(at == context->expected ? context->recentKinds : 0, at->kind);
  context->expected = usualSuccessor(*at);
  for (u32 length = 1; length <= kLongestSequence && key >> (8 * length - 8) != 0; ++length) {
    ++(*context->census)[length == kLongestSequence ? key : key & ((1U << 8 * length) - 1)];
  }
  context->cursor = {at, r, context, fuel, self, last};
}

/// The counting is a call of its own, so that this one's last call stays a jump.
void counted(FABULA_PARAMETERS) {
  const volatile Handler count = countAndHandle;
  count(at, r, context, fuel, self, last);
  return handlerFor(at->kind)(at, r, context, fuel, self, last);
}

}  // namespace

Handler handlerFor(Kind alone) { return kSingles[static_cast<u8>(alone)]; }
Handler countingHandler() { return counted; }

Handler handlerFor(const Operation& operation) {
  Handler best = handlerFor(operation.kind);
  u32 key = extended(0, operation.kind);
  const Operation* next = usualSuccessor(operation);
  for (u32 length = 2; length <= kLongestSequence && next != nullptr; ++length, next = usualSuccessor(*next)) {
    key = extended(key, next->kind);
    const auto found = std::ranges::lower_bound(kSequences, key, {}, &Sequence::key);
    if (found != kSequences.end() && found->key == key) best = found->handler;
  }
  return best;
}

void execute(Context& context) {
  context.stop = Context::Stop::Running;
  do {
    pass(context.cursor.at->handler, Cursor(context.cursor));
  } while (context.stop == Context::Stop::Running);
}

}  // namespace fabula::tune
