fabula_unit_tests(explore fabula_explore fabula_driver fmt::fmt)
