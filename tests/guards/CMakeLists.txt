if(UNIX)
  add_subdirectory("${Fabula_SOURCE_DIR}/examples/guards" "${Fabula_BINARY_DIR}/guards")
  fabula_warnings(guards)
  add_test(NAME guards COMMAND Python3::Interpreter "${Fabula_SOURCE_DIR}/tests/scripts/run.py" --fabula $<TARGET_FILE:fabula>
                               "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(guards PROPERTIES ENVIRONMENT "GUARDS=${Fabula_BINARY_DIR}/guards")
endif()
