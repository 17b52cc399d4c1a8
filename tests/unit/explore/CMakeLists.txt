fabula_unit_tests(explore fabula_explore fabula_driver fabula_save fmt::fmt)
