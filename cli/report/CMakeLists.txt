find_package(nlohmann_json 3 REQUIRED)
fabula_layer(report USES fabula_analysis fabula_console fabula_explore fabula_lines fabula_machine
             PRIVATE fabula_save nlohmann_json::nlohmann_json)
# As one unit, so that nlohmann's header is compiled once.
