find_package(nlohmann_json 3 REQUIRED)
fabula_layer(rpc USES fabula_console nlohmann_json::nlohmann_json)
