fabula_layer(bytecode COLD USES fabula_support)
