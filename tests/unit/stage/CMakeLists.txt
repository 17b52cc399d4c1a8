fabula_unit_tests(stage fabula_stage)
