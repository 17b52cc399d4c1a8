fabula_layer(save USES fabula_machine PRIVATE fabula_analysis)
