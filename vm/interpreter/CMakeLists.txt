fabula_layer(interpreter HOT USES fabula_events)
