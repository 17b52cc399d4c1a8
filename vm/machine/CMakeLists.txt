fabula_layer(machine COLD USES fabula_events PRIVATE fabula_interpreter fabula_tune)
