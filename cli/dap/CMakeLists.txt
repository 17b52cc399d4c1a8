fabula_layer(dap USES fabula_debugger PRIVATE fabula_rpc)
