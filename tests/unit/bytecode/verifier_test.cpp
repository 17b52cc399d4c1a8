#include "vm/bytecode/verifier.hpp"

#include <algorithm>

#include "modules.hpp"
#include "vm/analysis/flow.hpp"
#include "vm/bytecode/builtins.hpp"

namespace fabula {
namespace {

void refuses(std::string_view why, const std::function<void(Module&)>& harm) {
  Module module = fairground();
  harm(module);
  const std::string fault = verifyModule(module).value_or("nothing");
  CHECK_MESSAGE(fault.ends_with(why), "wanted '", why, "', found '", fault, "'");
}

/// Harms the first instruction of a kind in a function.
void refuses(std::string_view why, std::string_view name, Op op,
             const std::function<void(Function&, Instruction&)>& harm) {
  refuses(why, [&](Module& module) {
    Function& function = functionNamed(module, name);
    harm(function, function.code[firstOf(function, op)]);
  });
}

u32 registerOf(const Function& function, TypeId type) {
  return static_cast<u32>(std::ranges::find(function.registers, type) - function.registers.begin());
}

TEST_CASE("what the compiler makes passes") { CHECK(verifyModule(fairground()).value_or("") == ""); }

TEST_CASE("a register never gets a value of another type") {
  refuses("a register doesn't exist", "price", Op::AddInt, [](Function&, Instruction& in) { in.b = 999; });
  refuses("a register has the wrong type", "price", Op::AddInt,
          [](Function& function, Instruction& in) { in.a = registerOf(function, kString); });
  refuses("the register's type has no constants", "price", Op::Constant,
          [](Function& function, Instruction& in) { in.a = registerOf(function, kString); });
  refuses("a constant is out of its type's range", "price", Op::Constant, [](Function& function, Instruction& in) {
    in = {Op::Constant, registerOf(function, kBool), 2};
  });
  refuses("a value doesn't fit where it goes", "price", Op::AddInt, [](Function& function, Instruction& in) {
    in = {Op::Move, registerOf(function, kString), in.b};
  });
  refuses("a list is too short", "Stock", Op::Call, [](Function&, Instruction& in) { in.b = 0; });
  refuses("a list is out of range", "Stock", Op::Call,
          [](Function& function, Instruction& in) { function.lists[in.b] = kNone; });
  refuses("self is written", "Stall.Cry", Op::Text, [](Function&, Instruction& in) { in = {Op::Clear, 0}; });
}

TEST_CASE("a place leads to a slot of its type") {
  refuses("a place doesn't hold its type", "Stock", Op::Load,
          [](Function& function, Instruction& in) { function.places[in.b].type = kString; });
  refuses("a place steps into what isn't an array", "Stock", Op::Load,
          [](Function& function, Instruction& in) { ++function.places[in.b].offset; });
  refuses("a place isn't an array", "Stock", Op::Load, [](Function&, Instruction& in) { in.op = Op::Length; });
  refuses("a place doesn't hold its type", "Raise", Op::Store,
          [](Function& function, Instruction& in) { function.places[in.a].offset = 1; });
}

TEST_CASE("control stays inside, and counts a step when it goes back") {
  refuses("only a Loop goes backwards, and it must", "price", Op::Loop,
          [](Function&, Instruction& in) { in.op = Op::Jump; });
  refuses("control leaves its function or branch", "price", Op::Return,
          [](Function&, Instruction& in) { in = {Op::Statement}; });
  refuses("only a script has this instruction", "price", Op::Return,
          [](Function&, Instruction& in) { in = {Op::EndBranch}; });
  refuses("control leaves its function or branch", "arrive", Op::EndBranch, [](Function& function, Instruction& in) {
    in = {Op::Jump, static_cast<u32>(function.code.size() - 1)};
  });
  refuses("the built-in waits where it may not", "price", Op::AddInt, [](Function&, Instruction& in) {
    in = {Op::Builtin, static_cast<u32>(Builtin::WaitTurn)};
  });
  refuses("a state doesn't exist", "Stall.Open.loop", Op::Goto, [](Function&, Instruction& in) { in.a = 2; });
  refuses("the opcode is unknown", "price", Op::AddInt,
          [](Function&, Instruction& in) { in.op = static_cast<Op>(200); });
}

TEST_CASE("tables agree with each other") {
  refuses("a class expands itself", [](Module& module) { module.classes.front().parent = ClassId(1); });
  refuses("variables don't lie end to end", [](Module& module) { ++module.globals.back().slot; });
  refuses("a first value doesn't fit its type",
          [](Module& module) { module.globals.back().initial = Value::ofBool(true); });
  refuses("it has fewer states than its parent", [](Module& module) { module.classes.back().states.pop_back(); });
  refuses("a method's parameters or result differ from those of the one that it replaces",
          [](Module& module) { functionNamed(module, "Shy.Cry").result = kInt; });
  refuses("a function has the wrong parameters", [](Module& module) { module.messages.front().parameters.pop_back(); });
  refuses("arrays are nested too deeply", [](Module& module) {
    module.types.add(
        {.kind = TypeKind::Array, .of = static_cast<u32>(module.types.size()), .slots = {TypeId(module.types.size())}});
  });
  refuses("a text is not valid UTF-8", [](Module& module) { module.texts.back() = "\xC3"; });
  refuses("a source position is in no file", [](Module& module) { module.rooms.back().location.file = 99; });
  refuses("a restriction lacks an operand",
          [](Module& module) { module.reaActions.front().restriction.front().kind = ReaTest::Kind::Not; });
  refuses("a field doesn't exist", [](Module& module) { module.reaRules.front().writes.front().field = 9; });
  refuses("its tiles don't match its size", [](Module& module) { module.maps.push_back({.width = 2, .height = 2}); });
}

TEST_CASE("a snippet is verified with its own texts") {
  SnippetResult compiled = SnippetCompiler(fairground()).compile(SnippetKind::Expression, "\"only here \" + tickets");
  REQUIRE(compiled.snippet.has_value());
  CHECK(verifySnippet(fairground(), *compiled.snippet).value_or("") == "");
  compiled.snippet->texts.clear();
  CHECK(verifySnippet(fairground(), *compiled.snippet).value_or("").ends_with("a text doesn't exist"));
}

TEST_CASE("a register lives round a loop, and while a reference leads to it") {
  Module module = fairground();
  const Function& price = functionNamed(module, "price");
  const u32 loop = firstOf(price, Op::Loop), people = price.locals[0].first, total = price.locals[1].first;
  const Liveness inPrice(module, price);
  CHECK(successors(price, loop) == std::vector{price.code[loop].a});
  CHECK(inPrice.after(loop) == std::vector{people, total});
  CHECK(inPrice.before(loop + 1) == std::vector{total});
  CHECK(inPrice.isLiveAfter(people, loop));
  CHECK(!inPrice.isLiveAfter(people, loop + 1));

  const Function& stock = functionNamed(module, "Stock");
  const std::vector<u32> referred = registerUse(module, stock, firstOf(stock, Op::Refer)).referred;
  REQUIRE(referred.size() == 1);
  CHECK(std::ranges::count(Liveness(module, stock).across(firstOf(stock, Op::Call)), referred[0]) == 1);
}

}  // namespace
}  // namespace fabula
