fabula_layer(system COLD USES fabula_support PRIVATE Threads::Threads $<$<PLATFORM_ID:Windows>:ws2_32>)
