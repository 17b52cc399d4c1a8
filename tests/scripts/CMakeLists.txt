set(runner Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run.py" --fabula $<TARGET_FILE:fabula>)

add_test(NAME scripts COMMAND ${runner} tests/scripts WORKING_DIRECTORY "${Fabula_SOURCE_DIR}")
add_test(NAME manual COMMAND ${runner} README.md docs WORKING_DIRECTORY "${Fabula_SOURCE_DIR}")
set_tests_properties(scripts manual PROPERTIES PROCESSORS 2)
