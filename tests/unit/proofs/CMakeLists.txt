find_package(nlohmann_json 3 REQUIRED)
fabula_unit_tests(proofs fabula_analysis fabula_explore fabula_internals fabula_play nlohmann_json::nlohmann_json)
add_dependencies(test_proofs fabula)
target_compile_definitions(test_proofs PRIVATE FABULA_PROGRAM="$<TARGET_FILE:fabula>"
                                               FABULA_SLOW=$<CONFIG:Debug>)
# The oracle makes millions of moves, so it is a file of its own that keeps the build's optimisation.
set_property(SOURCE oracle.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
if(NOT FABULA_SANITIZE)
  set_property(SOURCE oracle.cpp PROPERTY COMPILE_OPTIONS -O2)
endif()
