fabula_layer(dap USES fabula_debugger PRIVATE fabula_rpc PkgConfig::Web)
set_property(SOURCE engine_link.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ${WIN32})
