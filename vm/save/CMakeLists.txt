fabula_layer(save COLD USES fabula_machine PRIVATE fabula_analysis fabula_internals)
