fabula_layer(explore HOT EXCEPT answers asides attempt causes chart clustering counters economy_gaps invisible judge menus
                                patch_proof relaxation replay scratch slice verify walk_bounds
             USES fabula_machine PRIVATE fabula_analysis fabula_internals fabula_interpreter fabula_save fmt::fmt)
