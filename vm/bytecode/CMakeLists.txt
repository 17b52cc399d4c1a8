fabula_layer(bytecode USES fabula_support fabula_text)
