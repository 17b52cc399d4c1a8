fabula_unit_tests(world fabula_world)
