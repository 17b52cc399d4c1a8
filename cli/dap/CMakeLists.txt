find_package(nlohmann_json 3 REQUIRED)
fabula_layer(dap USES fabula_debugger PRIVATE nlohmann_json::nlohmann_json)
