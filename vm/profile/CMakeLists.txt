fabula_layer(profile COLD USES fabula_machine PRIVATE fabula_interpreter)
