# The target `web`: the two files of a page, in web/ beside the program, and the npm package. tools/setup --web
# installs what they need.

set(web "${Fabula_BINARY_DIR}/web")
set(bin "${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.bin")
set(bundle "${bin}/esbuild" --bundle --target=es2022 --log-level=warning)
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS runtime/src/*)
file(GLOB_RECURSE player_sources CONFIGURE_DEPENDS player/src/* loader/*)

include(ExternalProject)
ExternalProject_Add(wasm
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/runtime" BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/wasm" BUILD_ALWAYS ON
  CONFIGURE_COMMAND "${FABULA_EMSCRIPTEN}/bin/emcmake" "${CMAKE_COMMAND}" -S <SOURCE_DIR> -G "${CMAKE_GENERATOR}" -Wno-dev
                    -DCMAKE_BUILD_TYPE=MinSizeRel "-DFMT_HEADERS=$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>/fmt"
                    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${web}"
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . BUILD_BYPRODUCTS "${web}/fabula.wasm" INSTALL_COMMAND "")

set(unpacked "${CMAKE_CURRENT_BINARY_DIR}/player.js")
add_custom_command(OUTPUT "${web}/player.js" DEPENDS ${runtime_sources} ${player_sources} package-lock.json
  COMMAND ${bundle} player/src/main.ts --format=iife --minify --charset=utf8 --loader:.css=text --loader:.svg=text
          "--outfile=${unpacked}"
  COMMAND gzip --best --no-name --force "${unpacked}"
  COMMAND ${bundle} loader/main.ts --format=iife --minify --loader:.gz=base64 "--alias:player.js.gz=${unpacked}.gz"
          "--outfile=${web}/player.js"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)

set(tarball "${web}/fabula-runtime-${Fabula_VERSION}.tgz")
configure_file(runtime/package.json.in "${web}/runtime/package.json" @ONLY)
add_custom_command(OUTPUT "${tarball}" DEPENDS wasm "${web}/fabula.wasm" ${runtime_sources} "${web}/runtime/package.json"
  COMMAND "${bin}/tsc" -p "${CMAKE_CURRENT_SOURCE_DIR}/runtime" --outDir runtime
  COMMAND "${CMAKE_COMMAND}" -E copy fabula.wasm "${Fabula_SOURCE_DIR}/docs/javascript.md" runtime
  COMMAND "${CMAKE_COMMAND}" -E rename runtime/javascript.md runtime/README.md
  COMMAND npm pack --silent ./runtime
  WORKING_DIRECTORY "${web}" VERBATIM)

add_custom_target(web ALL DEPENDS "${web}/player.js" "${tarball}")

if(FABULA_INSTALL)
  install(FILES "${web}/fabula.wasm" "${web}/player.js" "${tarball}" DESTINATION "${CMAKE_INSTALL_DATADIR}/fabula/web"
          COMPONENT web)
  # Each page has their code in it.
  file(GLOB emscripten "${FABULA_EMSCRIPTEN}/lib/emscripten-*")
  foreach(notice "emscripten;${emscripten}/LICENSE" "musl;${emscripten}/system/lib/libc/musl/COPYRIGHT"
                 "preact;node_modules/preact/LICENSE")
    list(POP_FRONT notice name)
    install(FILES "${notice}" DESTINATION share/doc/fabula/notices RENAME ${name} COMPONENT web)
  endforeach()
endif()

if(FABULA_TESTS)
  foreach(part runtime player)
    add_test(NAME web.${part} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test" ${part} $<TARGET_FILE:fabula>)
  endforeach()
  # conda-forge has none.
  find_program(FABULA_CHROMIUM NAMES $ENV{CHROMIUM} chromium)
  if(NOT FABULA_CHROMIUM)
    set_tests_properties(web.player PROPERTIES DISABLED ON)
  endif()
endif()
