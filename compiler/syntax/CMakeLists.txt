fabula_layer(syntax USES fabula_source fabula_bytecode)
