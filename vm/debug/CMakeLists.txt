fabula_layer(debug COLD USES fabula_machine PRIVATE fabula_internals)
