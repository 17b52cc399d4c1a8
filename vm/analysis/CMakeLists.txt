fabula_layer(analysis COLD USES fabula_bytecode)
