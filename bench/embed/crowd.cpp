#include "crowd.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <lua.hpp>
#include <vector>

namespace {

using fabula::embed::VM;

/// For each entity, in the quickest of several rounds over all of them.
template <class Work>
void timeEach(const char* name, size_t count, int rounds, const Work& work) {
  std::chrono::duration<double, std::nano> least{1e18};
  while (rounds-- > 0) {
    const auto began = std::chrono::steady_clock::now();
    for (size_t i = 0; i < count; ++i) work(i);
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - began);
  }
  std::cout << name << ' ' << least.count() / static_cast<double>(count) << '\n';
}

template <class Work>
void timeAll(const char* name, size_t count, int rounds, const Work& work) {
  timeEach(name, count, rounds, [&](size_t i) {
    if (i == 0) work();
  });
}

constexpr int kMany = 200, kFew = 5;

/// The objects are in the registry, and the members' names are strings on the stack, so nothing is hashed from C text:
/// that is as near to handles as Lua has. As in Fabula, a call finds the object's own version of the method.
int64_t timeLua(size_t count) {
  const std::unique_ptr<lua_State, void (*)(lua_State*)> owner(luaL_newstate(), lua_close);
  lua_State* lua = owner.get();
  luaL_openlibs(lua);
  if (luaL_dostring(lua,
                    "local Guard = {} Guard.__index = Guard\n"
                    "function Guard:Hurt(damage) self.Health = self.Health + damage return self.Health end\n"
                    "function Spawn() return setmetatable({Health = 1}, Guard) end")) {
    throw std::runtime_error(lua_tostring(lua, -1));
  }
  std::vector<int> guards(count);
  for (int& guard : guards) {
    lua_getglobal(lua, "Spawn");
    lua_call(lua, 0, 1);
    guard = luaL_ref(lua, LUA_REGISTRYINDEX);
  }
  lua_pushstring(lua, "Health");
  lua_pushstring(lua, "Hurt");
  int64_t sum = 0;
  timeEach("lua-method", count, kMany, [&](size_t i) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, guards[i]);
    lua_pushvalue(lua, 2);
    lua_gettable(lua, -2);
    lua_pushvalue(lua, -2);
    lua_pushinteger(lua, 2);
    if (lua_pcall(lua, 2, 1, 0) != LUA_OK) throw std::runtime_error(lua_tostring(lua, -1));
    sum += lua_tointeger(lua, -1);
    lua_pop(lua, 2);
  });
  timeEach("lua-field", count, kMany, [&](size_t i) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, guards[i]);
    lua_pushvalue(lua, 1);
    lua_rawget(lua, -2);
    sum += lua_tointeger(lua, -1);
    lua_pop(lua, 2);
  });
  return sum;
}

FabulaMember lookUp(const VM& vm, FabulaMemberKind kind, const char* type, const char* name) {
  FabulaMember member = 0;
  vm.check(fabula_look_up(vm, kind, type, name, &member));
  return member;
}

void timeRows(const VM& vm, size_t count) {
  const FabulaMember load = lookUp(vm, FABULA_FIELD, "Cart", "Load");
  std::vector<FabulaEntity> carts(count);
  FabulaValue value = fabula_int(3);
  FabulaColumn column{};
  timeEach("add-row", count, 1, [&](size_t i) { vm.check(fabula_spawn(vm, "Cart", nullptr, &carts[i])); });
  timeEach("set-row", count, kFew, [&](size_t i) { vm.check(fabula_set(vm, carts[i], load, &value)); });
  timeAll("all-rows", count, kFew,
          [&] { vm.check(fabula_get_all(vm, load, &column)), vm.check(fabula_set_all(vm, load, &column)); });
  timeEach("remove-row", count, 1, [&](size_t i) { vm.check(fabula_destroy(vm, &carts[i], 1)); });
}

}  // namespace

void timeCrowd(const fabula::embed::Module& module, size_t count) {
  const VM vm(module);
  const FabulaMember health = lookUp(vm, FABULA_FIELD, "Guard", "Health"),
                     hurt = lookUp(vm, FABULA_METHOD, "Guard", "Hurt"),
                     alarm = lookUp(vm, FABULA_MESSAGE, nullptr, "Alarm");
  vm.check(fabula_start(vm));
  std::vector<FabulaEntity> guards(count);
  std::vector<std::string> names;
  for (size_t i = 1; i <= count; ++i) names.push_back("Guard#" + std::to_string(i));
  const FabulaValue two = fabula_int(2);
  FabulaValue value{};
  FabulaColumn column{};
  int64_t sum = 0;
  timeEach("spawn", count, 1, [&](size_t i) { vm.check(fabula_spawn(vm, "Guard", nullptr, &guards[i])); });
  timeEach("method", count, kMany, [&](size_t i) {
    vm.check(fabula_invoke(vm, guards[i], hurt, &two, 1, &value));
    sum += value.integer;
  });
  timeEach("field", count, kMany, [&](size_t i) {
    vm.check(fabula_get(vm, guards[i], health, &value));
    sum += value.integer;
  });
  if (timeLua(count) != sum) throw std::runtime_error("Fabula and Lua have different sums");
  timeEach("set", count, kFew, [&](size_t i) { vm.check(fabula_set(vm, guards[i], health, &two)); });
  timeEach("send", count, kFew, [&](size_t i) { vm.check(fabula_send_to(vm, guards[i], alarm, &two, 1)); });
  timeEach("send-by-name", count, kFew,
           [&](size_t i) { vm.check(fabula_send(vm, names[i].c_str(), "Alarm", &two, 1)); });
  timeEach("find", count, kFew, [&](size_t i) { vm.check(fabula_find(vm, names[i].c_str(), &guards[i])); });
  timeEach("field-by-name", count, kFew,
           [&](size_t i) { vm.check(fabula_get_field(vm, guards[i], "Health", &value)); });
  timeAll("all", count, kFew,
          [&] { vm.check(fabula_get_all(vm, health, &column)), vm.check(fabula_set_all(vm, health, &column)); });
  timeAll("frame", count, kFew, [&] { vm.check(fabula_advance(vm, 20'000)); });
  timeAll("frame-in-slices", count, kFew, [&] {
    FabulaStatus status = fabula_advance_within(vm, 20'000, 500);
    while (status == FABULA_PAUSED) status = fabula_resume(vm, 500);
    vm.check(status);
  });
  timeAll("reload", count, kFew, [&] { vm.check(fabula_reload(vm, module, false)); });
  timeEach("destroy", count, 1, [&](size_t i) { vm.check(fabula_destroy(vm, &guards[i], 1)); });
  timeRows(vm, count);
}
