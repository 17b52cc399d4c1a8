fabula_layer(world HOT USES fabula_bytecode)
