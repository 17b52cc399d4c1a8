fabula_layer(explore HOT EXCEPT all_rules answers asides attempt buttons causes chart clustering commands compass components costs counters dice dictionaries early_plays heritage inquest
                                invisible judge loose_timing menus omissions patch_proof patch_seeds patrols relaxation replay scout scratch sentences sequels shortcut sightings sketch slice
                                study verify walk_bounds
             USES fabula_machine PRIVATE fabula_analysis fabula_internals fabula_interpreter fabula_save fmt::fmt)
