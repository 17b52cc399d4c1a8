fabula_layer(explore HOT EXCEPT answers chart clustering ground replay scenery slice variables verify
             USES fabula_machine PRIVATE fabula_analysis fabula_interpreter fmt::fmt)
