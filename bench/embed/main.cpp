// bench_embed fabula|lua to|from COUNT MODULE: adds up 1 to COUNT, with a call to the host or from it for each.
// bench_embed memory MODULE: prints the bytes that each of many VMs holds after ten seconds of its game.
// bench_embed crowd COUNT MODULE: times each kind of call by handle.
#include <malloc.h>

#include <array>
#include <fabula/fabula.hpp>
#include <fstream>
#include <iostream>
#include <iterator>
#include <lua.hpp>
#include <vector>

#include "crowd.hpp"

namespace {

using fabula::embed::Module;
using fabula::embed::VM;

Module readModule(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return Module(std::string(std::istreambuf_iterator<char>(file), {}));
}

int64_t sumInFabula(const Module& module, bool toHost, int64_t count) {
  const FabulaFunction mix{"Mix", "(int, int): int", [](FabulaVM* vm, const FabulaCall* call) {
                             fabula_return(vm, fabula_int(call->args[0].integer + call->args[1].integer));
                           }};
  const VM vm(module, {.max_steps = UINT64_MAX / 4, .functions = &mix, .function_count = 1});
  vm.check(fabula_start(vm));
  FabulaValue sum = fabula_int(0);
  const FabulaValue times = fabula_int(count);
  if (toHost) vm.check(fabula_call(vm, "CallHost", &times, 1, &sum));
  for (int64_t i = 1; !toHost && i <= count; ++i) {
    const std::array args{fabula_int(sum.integer), fabula_int(i)};
    vm.check(fabula_call(vm, "Add", args.data(), args.size(), &sum));
  }
  return sum.integer;
}

int64_t sumInLua(bool toHost, int64_t count) {
  const std::unique_ptr<lua_State, void (*)(lua_State*)> owner(luaL_newstate(), lua_close);
  lua_State* lua = owner.get();
  lua_register(lua, "Mix", [](lua_State* state) {
    lua_pushinteger(state, luaL_checkinteger(state, 1) + luaL_checkinteger(state, 2));
    return 1;
  });
  if (luaL_dostring(lua,
                    "function Add(a, b) return a + b end\n"
                    "function CallHost(n) local sum = 0 for i = 1, n do sum = Mix(sum, i) end return sum end")) {
    throw std::runtime_error(lua_tostring(lua, -1));
  }
  const auto call = [&](const char* name, int64_t first, int64_t second) {
    lua_getglobal(lua, name);
    lua_pushinteger(lua, first);
    lua_pushinteger(lua, second);
    if (lua_pcall(lua, 2, 1, 0) != LUA_OK) throw std::runtime_error(lua_tostring(lua, -1));
    const int64_t result = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return result;
  };
  if (toHost) return call("CallHost", count, 0);
  int64_t sum = 0;
  for (int64_t i = 1; i <= count; ++i) sum = call("Add", sum, i);
  return sum;
}

size_t bytesPerVM(const Module& module) {
  constexpr size_t kMany = 100;
  const auto held = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const size_t before = held();
  std::vector<VM> vms;
  for (size_t i = 0; i < kMany; ++i) {
    const VM& vm = vms.emplace_back(module, FabulaConfig{.stand_in = true});
    vm.check(fabula_start(vm));
    vm.check(fabula_advance(vm, 10'000'000));
  }
  return (held() - before) / kMany;
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> args(words + 1, words + count);
  const Module module = readModule(args.at(args.size() - 1));
  if (args[0] == "memory") {
    std::cout << bytesPerVM(module) << '\n';
    return 0;
  }
  if (args[0] == "crowd") {
    timeCrowd(module, std::stoull(args.at(1)));
    return 0;
  }
  const bool toHost = args.at(1) == "to";
  const int64_t times = std::stoll(args.at(2));
  std::cout << (args[0] == "lua" ? sumInLua(toHost, times) : sumInFabula(module, toHost, times)) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
