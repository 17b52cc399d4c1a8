#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>

#include "compiler/driver/driver.hpp"
#include "programs.hpp"
#include "vm/bytecode/verifier.hpp"
#include "vm/events/invariants.hpp"
#include "vm/events/values.hpp"
#include "vm/internals/internals.hpp"
#include "vm/machine/machine.hpp"
#include "vm/tune/tuned_program.hpp"

namespace fabula {
namespace {

using Lines = std::vector<std::string>;

std::shared_ptr<const Game> gameOf(const std::string& source) {
  Diagnostics diagnostics;
  const MemoryFile file{"game.scriptarin", source};
  Project project = loadProject({&file, 1}, diagnostics);
  std::optional<Module> module = compile(project, diagnostics);
  for (const Diagnostic& each : diagnostics.all()) {
    if (!module) MESSAGE(project.sources.place(each.span), ": ", each.message);
  }
  if (!module) return nullptr;
  REQUIRE(verifyModule(*module).value_or("") == "");
  return std::make_shared<Game>(std::move(*module));
}

struct Recorder : Host {
  Lines lines;
  void effect(const Effect& effect) override {
    lines.push_back(fmt::format("{} {} {}", effect.time, effect.name, toJson(Value::ofList(effect.arguments))));
  }

  /// Leaves some natives to the VM's stand-in, and rarely fails a call.
  Native callNative(FunctionId id, std::span<const Slot> arguments, std::span<Slot> result, u64) override {
    if ((id.index + runtime->options.seed) % 4 == 3) return Native::Unbound;
    const Function& native = runtime->module.functions[id];
    const TypeId last = native.parameters.back();
    const Slot* given = arguments.last(slotCount(runtime->module.types, last)).data();
    lines.push_back(fmt::format("{} is given {}", native.name, toJson(toValue(*runtime, last, given))));
    const i64 count = ++calls;
    if (count == 61 && runtime->options.seed == 1) throw ScriptError("the host has had enough");
    if (native.result == kVoid) return Native::Done;
    const Value answer = native.result == kString ? Value::ofString(std::string(count % 50, 'h')) : Value::ofInt(count);
    assignValue(*runtime, native.result, answer, result.data());
    return Native::Done;
  }

  Runtime* runtime = nullptr;
  i64 calls = 0;
};

/// Describes all that a script or a debugger can see.
class Inspector {
 public:
  Inspector(const Runtime& runtime, Lines& lines) : runtime_(runtime), module_(runtime.module), lines_(lines) {}

  void inspect() {
    const State& state = runtime_.state;
    lines_.push_back(fmt::format("after {} steps, {} spent", state.steps.total(), state.steps.spent()));
    variables(module_.globals, state.globals.data());
    scheduler(state.work, state.entities);
    for (const u32 row : state.entities.order) {
      if (row == 0) continue;
      const Entity& entity = state.entities.rows[row];
      lines_.push_back(fmt::format("entity {} in state {} after {}, phase {}, running {}, awake {}", row, entity.state,
                                   entity.previousState, static_cast<int>(entity.phase), entity.running,
                                   state.entities.awake.contains(entity.rank)));
      variables(module_.classes[entity.type].variables, state.heap.arena().data() + entity.fields);
    }
    for (const Frame& each : state.work.frames) frame(each, state.work.stack.data());
    for (const Task& task : state.tasks.rows) {
      for (const Frame& each : task.frames) frame(each, task.slots.data());
    }
  }

 private:
  /// Each engine starts and ends turns, deliveries and switches by itself, and must leave the same books.
  void scheduler(const Work& work, const Entities& entities) {
    std::string text = fmt::format(
        "turn {} of {}, {} jobs, {} queued, {} held, changed {}, {} deliveries:", entities.turn, entities.turnEnd,
        work.agenda.size(), work.queue.size() - work.queueHead, work.delivery.size(), work.changed, work.deliveries);
    for (const Slot head : work.recent) text += fmt::format(" {}", head);
    for (const Activation& each : work.activations) {
      text += fmt::format("; activation {} at {} of {} from {} to {}", static_cast<int>(each.kind), each.firstFrame,
                          each.entity, each.sender, each.detail);
    }
    lines_.push_back(std::move(text));
  }

  void show(const std::string& name, TypeId type, const Slot* slots) {
    const Heap& heap = runtime_.state.heap;
    std::string text = name + " =";
    if (module_.types[type].kind == TypeKind::Reference) {
      std::vector<Slot> parts(heap.slots(*slots), heap.slots(*slots) + heap.size(*slots));
      heap.forEachKey(
          *slots, [&](Slot key) { *std::find(parts.rbegin(), parts.rend(), key) = *heap.slots(key); });  // By its hash.
      for (const Slot part : parts) text += fmt::format(" {}", part);
    } else if (module_.types[type].name == "Tree") {  // Spelt out, one can be exponentially large.
      text += fmt::format(" {} with {}", slots[0], heap.size(slots[1]));
    } else {
      text += toJson(toValue(runtime_, type, slots));
    }
    lines_.push_back(std::move(text));
  }

  void variables(const std::vector<Variable>& declared, const Slot* slots) {
    for (const Variable& variable : declared) show(variable.name, variable.type, slots + variable.slot);
  }

  void frame(const Frame& shown, const Slot* stack) {
    const Function& function = module_.functions[shown.function];
    lines_.push_back(fmt::format("in {} at {}, from {}", function.name, shown.pc, shown.base));
    for (const Local& local : function.locals) {
      if (local.begin < shown.pc && shown.pc < local.end)
        show(local.name, local.type, stack + shown.base + local.first);
    }
  }

  const Runtime& runtime_;
  const Module& module_;
  Lines& lines_;
};

enum class Engines : u8 { Plain, Tuned, InTurn };

/// `stride` is how many steps lie between pauses, at each of which all is inspected.
Lines play(const std::shared_ptr<const Game>& game, Options options, Engines engines, u64 stride) {
  Recorder host;
  Observer stepper;
  options.optimize = engines != Engines::Plain;
  options.warmUp = options.seed == 1 ? 3 : 0;
  Machine machine(game, host, options);
  host.runtime = &Internals::of(machine);
  machine.start();
  machine.advance(12 * options.frame);
  for (u32 pauses = 0;; ++pauses) {
    machine.observe(&stepper, engines == Engines::InTurn && pauses % 2 == 0);
    if (pauses < 12) machine.pauseAfter(stride);
    if (machine.run() != Status::Paused) break;
    Inspector(Internals::of(machine), host.lines).inspect();
  }
  Inspector(Internals::of(machine), host.lines).inspect();
  if (machine.failure()) {
    host.lines.push_back(formatFailure(game->module(), *machine.failure()));
  } else {
    const Arena& arena = machine.state().heap.arena();
    CHECK_NOTHROW(checkInvariants(Internals::of(machine)));
    host.lines.push_back(fmt::format("{} bytes charged", arena.usedBytes() - arena.allocatedSlots() * sizeof(Slot)));
  }
  return std::move(host.lines);
}

bool agree(const Lines& plain, const Lines& tuned) {
  const auto [left, right] = std::ranges::mismatch(plain, tuned);
  if (left == plain.end() && right == tuned.end()) return true;
  std::string where;
  for (auto line = plain.begin(); line != left; ++line) {
    if (line->starts_with("after ")) where.clear();
    if (line->starts_with("after ") || line->starts_with("in ")) where += *line + "; ";
  }
  FAIL_CHECK(where, "\nplain: ", left == plain.end() ? "(the end)" : *left,
             "\ntuned: ", right == tuned.end() ? "(the end)" : *right);
  return false;
}

u64 setting(const char* name, u64 otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

std::string listingOf(const Game& game, std::string_view function) {
  const tune::TunedProgram program(game.program());
  std::string text;
  for (const FunctionId id : game.module().functions.ids()) {
    const std::string name = qualifiedName(game.module(), game.module().functions[id]);
    if (function.empty() || name == function) text += name + '\n' + listing(program, id);
  }
  return text;
}

// FABULA_FIRST_SEED and FABULA_SEEDS choose other programs, and FABULA_SHOW=1 prints them with their tuned code.
TEST_CASE("random programs give the same traces, steps, frames and errors, tuned or not") {
  const u64 first = setting("FABULA_FIRST_SEED", 1), count = setting("FABULA_SEEDS", 16);
  u32 finished = 0, failed = 0;
  for (u64 seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    const std::string source = randomProgram(seed);
    if (setting("FABULA_SHOW", 0) != 0) std::puts(source.c_str());
    const auto game = gameOf(source);
    CHECK(game != nullptr);
    if (game == nullptr) continue;
    if (setting("FABULA_SHOW", 0) != 0) std::puts(listingOf(*game, "").c_str());
    for (u64 run = 0; run < 5; ++run) {
      CAPTURE(run);
      const Options options{.seed = run,
                            .maxSteps = run == 3 ? 20 + seed % 100 : 5000,
                            .maxDepth = run == 4 ? 5U + static_cast<u32>(seed % 3) : 100U,
                            .trace = run == 2 ? Options::Trace::Everything : Options::Trace::Speech};
      const u64 stride = run == 0 ? 1'000'000 : 1 + (seed * 7 + run * 31) % 60;
      const Lines plain = play(game, options, Engines::Plain, stride);
      ++(plain.back().ends_with("bytes charged") ? finished : failed);
      if (!agree(plain, play(game, options, run == 2 ? Engines::InTurn : Engines::Tuned, stride))) break;
    }
  }
  CHECK(finished >= count / 2);
  CHECK(failed >= count / 2);
}

std::string inState(const std::string& declarations, const std::string& code) {
  return declarations + "\nclass Main; state Go; begin init: " + code + " end;";
}

/// Statements that share, join and change values which are long enough to cost steps.
std::string programOfLongValues(u64 seed) {
  std::mt19937_64 random(seed);
  const auto any = [&](std::initializer_list<const char*> texts) { return texts.begin()[random() % texts.size()]; };
  const auto text = [&] { return any({"G", "H", "S", "T", "L[0]", "L[1]", "R.Text", "K[1]"}); };
  const auto array = [&] { return any({"A", "B", "C", "Q[1]"}); };
  std::string code;
  for (u32 count = 0; count < 8; ++count) {
    const char* const own = text();
    code += fmt::format(fmt::runtime(any({"{0} := {0} + \"x\";",
                                          "{0} += \"y\" + I;",
                                          "{0} := {0} + I + \"é\";",
                                          "{0} := {1};",
                                          "{0} := {1} + \"a\" + I;",
                                          "{0} := \"b\" + {0};",
                                          "{0} := Same({0}) + \"c\";",
                                          "Add({0});",
                                          "Grow();",
                                          "if {0} = {1} then N++;",
                                          "if {0} < {1} then N++;",
                                          "{0} := Substring({1}, 1, 2500);",
                                          "begin var U := {0}; N += Size(U); end;",
                                          "{2} := {3};",
                                          "{2}[I] := N;",
                                          "Append({2}, I);",
                                          "SetLength({2}, 200 + 70 * I);",
                                          "M := L;",
                                          "{2} := With({2});",
                                          "Pad({2});",
                                          "begin var U := {0} + \"f\"; {0} := U; end;",
                                          "begin var D := {2}; Append(D, I); {2} := D; end;",
                                          "begin var D := {2}; N += D[1]; end;",
                                          "for E in {2} do break;"})),
                        own, text(), array(), array());
  }
  return inState(
      "type Note = record Text: string; end; var G, H: string; var N: integer; var L, M: array of string;"
      "var K: dictionary of integer to string; var Q: dictionary of integer to array of integer;"
      "function With(X: array of integer): array of integer; begin Append(X, 1); return X; end;"
      "procedure Pad(var X: array of integer); begin X := With(X); end;"
      "var A, B: array of integer; function Same(X: string): string; begin return X; end;"
      "function Size(X: string): integer; begin if X = \"\" then return 0; return 1; end;"
      "procedure Add(var X: string); begin X += \"d\"; end; procedure Grow(); begin G += \"e\"; end;",
      "var S, T: string; var R: Note; var C: array of integer; G := \"abc\"; for J := 1 to 10 do G += G;"
      "H := G + 1; S := G + 2; T := G + 3; R.Text := G + 4; L := [G + 5, G + 6]; K[1] := G + 7; SetLength(Q[1], 200);"
      "SetLength(A, 200); SetLength(B, 200); SetLength(C, 200); for I := 1 to 5 do begin " +
          code + " end;");
}

TEST_CASE("long texts and arrays are copied, and paid for, at the same places in both engines") {
  const u64 first = setting("FABULA_FIRST_SEED", 1), count = setting("FABULA_SEEDS", 16);
  for (u64 seed = first; seed < first + count; ++seed) {
    const std::string source = programOfLongValues(seed);
    CAPTURE(source);
    const auto game = gameOf(source);
    REQUIRE(game != nullptr);
    const u64 stride = seed % 2 == 0 ? 1000 : 7;
    agree(play(game, {}, Engines::Plain, stride), play(game, {}, Engines::Tuned, stride));
  }
}

TEST_CASE("division by a constant is exact at the edges") {
  std::string code =
      "for N in [0, 1, 6, 4294967294, 4294967295, 4294967296, 9223372036854775806, 9223372036854775807] do "
      "for M in [N, -N, -N - 1, N div 3] do begin";
  for (const char* divisor :
       {"2", "3", "7", "10", "64", "641", "2147483647", "2147483648", "4294967295", "4294967296"}) {
    code += fmt::format(" Log(M div {0}); Log(M mod {0});", divisor);
  }
  const auto game = gameOf(inState("", code + " end;"));
  REQUIRE(game != nullptr);
  const Lines plain = play(game, {}, Engines::Plain, 1000);
  CHECK(plain.size() > 640);
  agree(plain, play(game, {}, Engines::Tuned, 1000));
}

TEST_CASE("calls deeper than the engine's own list return, and stop at the limit") {
  const auto game = gameOf(
      inState("function Down(N: integer; var Sum: integer; S: string): string; begin Sum += N; "
              "if N = 0 then return S; var Mine: integer := 1; result := Down(N - 1, Mine, S); Sum += Mine; end;",
              "var Sum: integer; Log(Down(2000, Sum, \"x\" + Sum)); Log(Sum);"));
  REQUIRE(game != nullptr);
  for (const u32 depth : {1999U, 2001U, 2002U, 10'000U}) {
    agree(play(game, {.maxDepth = depth}, Engines::Plain, 10'000),
          play(game, {.maxDepth = depth}, Engines::Tuned, 10'000));
  }
}

TEST_CASE("a small call is inlined, constants fold, and what a loop can't change is worked out before it") {
  const auto game = gameOf(
      "var Rows: array of array of integer;\n"
      "function Twice(N: integer): integer; begin return N * 2; end;\n"
      "function Total(Y: integer): integer; begin for X := 0 to Twice(4) do result += Twice(Rows[Y + 1][X]); end;");
  REQUIRE(game != nullptr);
  const std::string code = listingOf(*game, "Total");
  CAPTURE(code);
  CHECK(code.find("Call") == std::string::npos);
  CHECK(code.find("k=8\n") != std::string::npos);
  const std::size_t count = code.find("CountUp a=->");
  REQUIRE(count != std::string::npos);
  const std::string body = code.substr(code.find(fmt::format(" {}  ", std::atoi(&code[count + 12]))));
  CHECK(body.find("LoadGlobal") == std::string::npos);
  CHECK(body.find("AddK") == std::string::npos);
  CHECK(body.find("LoadElement") == body.rfind("LoadElement"));
}

TEST_CASE("what two nested loops can't change is worked out before both, wherever they are entered") {
  const auto game = gameOf(
      inState("function Pairs(var Items: array of integer): integer; begin for I := 0 to 5 do begin "
              "for J := 0 to 5 do if Items[I] < Items[J] then result++; Items[I] += 2; end; end;",
              "var Mine: array of integer := [5, 3, 8, 1, 9, 2]; var Copy: array of integer := Mine; Log(Pairs(Mine)); "
              "Log(Copy); SetLength(Mine, 4); Log(Pairs(Mine));"));
  REQUIRE(game != nullptr);
  const std::string code = listingOf(*game, "Pairs");
  CAPTURE(code);
  const std::size_t outer = code.rfind("CountUp a=->");
  REQUIRE(outer != std::string::npos);
  const std::size_t top = code.find(fmt::format(" {}  ", std::atoi(&code[outer + 12])));
  CHECK(code.find("Follow ") < top);
  CHECK(code.find("Follow ", top) > outer);
  for (u64 stride = 1; stride < 12; ++stride) {
    agree(play(game, {}, Engines::Plain, stride), play(game, {}, Engines::Tuned, stride));
  }
}

TEST_CASE("machines on several threads tune and share one game") {
  const std::string source = randomProgram(3);
  const auto game = gameOf(source);
  REQUIRE(game != nullptr);
  const Options options{.maxSteps = 5000};
  std::vector<Lines> played(4);
  std::vector<std::thread> threads;
  threads.reserve(played.size());
  for (Lines& lines : played) threads.emplace_back([&] { lines = play(game, options, Engines::Tuned, 500); });
  for (std::thread& thread : threads) thread.join();
  for (const Lines& lines : played) agree(play(game, options, Engines::Plain, 500), lines);
}

}  // namespace
}  // namespace fabula
