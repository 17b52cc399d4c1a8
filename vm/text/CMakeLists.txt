fabula_layer(text USES fabula_support)
