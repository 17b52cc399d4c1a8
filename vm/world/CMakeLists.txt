fabula_layer(world HOT EXCEPT generate USES fabula_bytecode)
