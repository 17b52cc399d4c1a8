find_package(PkgConfig REQUIRED)
pkg_check_modules(Libedit REQUIRED IMPORTED_TARGET GLOBAL libedit)

fabula_layer(terminal USES fabula_play PRIVATE PkgConfig::Libedit)
