fabula_layer(ir USES fabula_source fabula_bytecode)
