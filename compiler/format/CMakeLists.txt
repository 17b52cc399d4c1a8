fabula_layer(format COLD USES fabula_syntax)
