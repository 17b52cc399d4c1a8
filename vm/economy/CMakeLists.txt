fabula_layer(economy HOT USES fabula_heap fabula_bytecode PRIVATE Threads::Threads)
# Lets square roots be vector instructions. It changes no result.
target_compile_options(fabula_economy PRIVATE -fno-math-errno)
# The kernels are one text, compiled once for each instruction set. The other two each have a `Kind` of their own.
set_source_files_properties(kernels_avx2.cpp kernels_portable.cpp seeds.cpp transfers.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
