cmake_minimum_required(VERSION 3.25)
project(Player LANGUAGES CXX)

find_package(Fabula 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Sdl REQUIRED IMPORTED_TARGET sdl2 SDL2_gfx)

add_executable(player player.cpp)
target_compile_features(player PRIVATE cxx_std_20)
target_link_libraries(player PRIVATE Fabula::shared PkgConfig::Sdl)

fabula_add_game(cellar SOURCES ../../samples/cellar)
