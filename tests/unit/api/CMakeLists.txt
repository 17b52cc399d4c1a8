fabula_unit_tests(api Fabula::shared Fabula::compiler Threads::Threads)
