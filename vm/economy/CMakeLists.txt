fabula_layer(economy HOT EXCEPT plan plan_actions rule_program rule_sharing seeds
             USES fabula_heap fabula_bytecode PRIVATE Threads::Threads)
# Lets square roots be vector instructions. It changes no result.
target_compile_options(fabula_economy PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-math-errno>)
# The kernels are one text, compiled once for each instruction set.
set_source_files_properties(kernels_avx2.cpp kernels_portable.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
