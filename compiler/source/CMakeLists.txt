find_package(PkgConfig REQUIRED)
pkg_check_modules(Utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

fabula_layer(source USES fabula_support fabula_system PkgConfig::Utf8proc Threads::Threads)
