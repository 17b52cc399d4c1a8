find_package(PkgConfig REQUIRED)
pkg_check_modules(Mpfr REQUIRED IMPORTED_TARGET mpfr)

fabula_unit_tests(library fabula_heap PkgConfig::Mpfr PkgConfig::Utf8proc)
