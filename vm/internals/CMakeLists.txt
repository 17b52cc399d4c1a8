fabula_layer(internals USES fabula_machine)
