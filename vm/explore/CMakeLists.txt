fabula_layer(explore HOT USES fabula_machine PRIVATE fabula_analysis fabula_interpreter fmt::fmt)
