cmake_minimum_required(VERSION 3.25)
project(Guards LANGUAGES CXX)

if(NOT TARGET Fabula::shared)
  find_package(Fabula 0.1 REQUIRED)
endif()

add_executable(guards guards.cpp)
target_compile_features(guards PRIVATE cxx_std_20)
target_link_libraries(guards PRIVATE Fabula::shared)

# The game as it shipped, with a bug, and as it is patched.
fabula_add_game(fort SOURCES game/guard.scriptarin game/stores.rea game/rations.scriptarin)
fabula_add_game(patch SOURCES game/guard.scriptarin game/stores.rea patch/rations.scriptarin)
add_dependencies(guards fort patch)
