#pragma once

#include <doctest/doctest.h>
#include <fabula/compiler.h>

#include <array>
#include <cstring>
#include <fabula/fabula.hpp>

namespace hosts {

using fabula::embed::Error;
using fabula::embed::Module;
using fabula::embed::VM;

inline FabulaSource source(const char* path, const char* text) { return {path, text, std::strlen(text)}; }

inline std::string bytesOf(std::initializer_list<FabulaSource> sources) {
  FabulaBuild* build = nullptr;
  REQUIRE(fabula_compile(sources.begin(), sources.size(), &build, nullptr) == FABULA_OK);
  const std::unique_ptr<FabulaBuild, void (*)(FabulaBuild*)> owner(build, fabula_build_free);
  REQUIRE_MESSAGE(build->module != nullptr, std::string(build->report));
  return {static_cast<const char*>(build->module), build->module_size};
}

inline Module scriptarin(const char* text) { return Module(bytesOf({source("game.scriptarin", text)})); }
inline bool says(FabulaVM* vm, const char* text) { return std::strstr(fabula_error(vm), text) != nullptr; }

inline FabulaValue global(FabulaVM* vm, const char* name) {
  FabulaValue value{};
  CHECK(fabula_get_global(vm, name, &value) == FABULA_OK);
  return value;
}

inline constexpr const char* kDoors = R"(
var Seen: integer;
native function Twice(N: integer): integer;
function Ask(N: integer): integer; begin return Twice(N) + 1; end;
class Door; native;
native var Angle: integer;
var Knocks: integer;
native latent function Swing(Speed: real): integer;
event OnKnock(Times: integer); begin Knocks += Times; Angle := Angle + 5; end;
state Shut; initial; begin init: Seen := Swing(1.5); end;
)";

struct Doors {
  int64_t angle = 10;
  int alive = 0;
  FabulaRequest swing = 0;
  FabulaEntity door = 0;
  int swings = 0, resumed = 0;

  static Doors& of(const FabulaCall* call) { return *static_cast<Doors*>(call->user); }
  std::array<FabulaFunction, 2> functions{
      {{"Twice", "(int):int",
        [](FabulaVM* vm, const FabulaCall* call) { fabula_return(vm, fabula_int(2 * call->args[0].integer)); }},
       {"Door.Swing", "latent (real): int",
        [](FabulaVM* vm, const FabulaCall* call) {
          ++(call->resumed ? of(call).resumed : of(call).swings);
          fabula_defer(vm, &of(call).swing);
        },
        this}}};
  FabulaField field{"Door.Angle", "int",
                    [](FabulaVM* vm, const FabulaCall* call) { fabula_return(vm, fabula_int(of(call).angle)); },
                    [](FabulaVM*, const FabulaCall* call) { of(call).angle = call->args[0].integer; }, this};
  FabulaClass type{"Door",
                   [](FabulaVM*, const FabulaCall* call) {
                     ++of(call).alive;
                     of(call).door = call->self;
                   },
                   [](FabulaVM*, const FabulaCall* call) { --of(call).alive; }, this};

  FabulaConfig config() const {
    return {.functions = functions.data(),
            .function_count = functions.size(),
            .fields = &field,
            .field_count = 1,
            .classes = &type,
            .class_count = 1};
  }
};

}  // namespace hosts
