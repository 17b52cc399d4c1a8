set(runner Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run.py" --fabula $<TARGET_FILE:fabula>)

if(FABULA_SANITIZE)
  list(APPEND runner --timeout 900) # Proofs take minutes there, and the largest would take too many.
else()
  add_test(NAME large COMMAND ${runner} --timeout 300 tests/large WORKING_DIRECTORY "${Fabula_SOURCE_DIR}")
endif()

add_test(NAME scripts COMMAND ${runner} tests/scripts WORKING_DIRECTORY "${Fabula_SOURCE_DIR}")
add_test(NAME manual COMMAND ${runner} README.md docs WORKING_DIRECTORY "${Fabula_SOURCE_DIR}")
set_tests_properties(scripts manual PROPERTIES PROCESSORS 2)
set_tests_properties(scripts manual PROPERTIES
                     ENVIRONMENT "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0")
