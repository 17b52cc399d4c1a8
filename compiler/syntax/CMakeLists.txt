fabula_layer(syntax USES fabula_source fabula_bytecode PRIVATE fabula_grammar)
# Only the first unit then has ANTLR's headers.
set_target_properties(fabula_syntax PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
