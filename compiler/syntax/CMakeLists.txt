fabula_layer(syntax USES fabula_source)
