fabula_layer(ir USES fabula_bytecode fabula_project)
