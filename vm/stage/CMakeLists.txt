fabula_layer(stage HOT USES fabula_bytecode PRIVATE Threads::Threads)
