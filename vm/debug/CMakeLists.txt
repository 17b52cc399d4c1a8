fabula_layer(debug USES fabula_machine)
