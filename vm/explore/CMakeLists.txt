fabula_layer(explore HOT EXCEPT answers chart clustering walk_bounds replay invisible slice variables verify
             USES fabula_machine PRIVATE fabula_analysis fabula_internals fabula_interpreter fmt::fmt)
