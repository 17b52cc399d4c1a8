fabula_layer(serve USES fabula_console fabula_headers PRIVATE fabula_api)
