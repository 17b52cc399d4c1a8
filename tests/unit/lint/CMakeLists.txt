fabula_unit_tests(lint fabula_driver)
