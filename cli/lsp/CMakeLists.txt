fabula_layer(lsp USES fabula_console PRIVATE fabula_assist fabula_format fabula_rpc)
