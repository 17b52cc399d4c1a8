# A library with sanitizers in it can't be loaded into dotnet.
if(NOT FABULA_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME csharp COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:fabula> $<TARGET_FILE_DIR:fabula_shared>
                               "${CMAKE_CURRENT_BINARY_DIR}/work")
  set_tests_properties(csharp PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "CC=${CMAKE_C_COMPILER}")
endif()
