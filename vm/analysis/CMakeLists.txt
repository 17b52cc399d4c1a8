fabula_layer(analysis USES fabula_bytecode)
