find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Web REQUIRED IMPORTED_TARGET GLOBAL libevent_extra libevent_core minizip)

fabula_layer(web USES fabula_console fabula_project PRIVATE PkgConfig::Web ZLIB::ZLIB)
if(WIN32)
  target_link_libraries(PkgConfig::Web INTERFACE ws2_32 iphlpapi)  # Static libraries bring none of their own.
endif()
set_property(SOURCE preview_server.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ${WIN32})

include(GNUInstallDirs)
file(RELATIVE_PATH installed "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/fabula/web")
target_compile_definitions(fabula_web PRIVATE FABULA_INSTALLED_WEB="${installed}")
