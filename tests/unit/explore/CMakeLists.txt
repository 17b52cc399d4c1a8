fabula_unit_tests(explore fabula_explore fabula_driver fabula_save fmt::fmt)
if(FABULA_SANITIZE)
  target_compile_definitions(test_explore PRIVATE FABULA_SLOW)
endif()
