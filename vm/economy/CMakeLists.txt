fabula_layer(economy HOT USES fabula_heap fabula_bytecode PRIVATE Threads::Threads)
