fabula_layer(machine USES fabula_events PRIVATE fabula_interpreter)
