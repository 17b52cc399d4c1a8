fabula_layer(heap HOT USES fabula_bytecode)
