fabula_layer(record COLD USES fabula_save PRIVATE fabula_internals)
