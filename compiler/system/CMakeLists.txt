fabula_layer(system COLD USES fabula_support PRIVATE Threads::Threads $<$<PLATFORM_ID:Windows>:ws2_32>)
target_link_options(fabula_system INTERFACE $<$<BOOL:${MINGW}>:LINKER:--wrap=mbrtowc>)
