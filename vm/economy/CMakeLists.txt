fabula_layer(economy HOT USES fabula_heap fabula_bytecode PRIVATE Threads::Threads)
# Lets square roots be vector instructions. It changes no result.
target_compile_options(fabula_economy PRIVATE -fno-math-errno)
