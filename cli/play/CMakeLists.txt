fabula_layer(play USES fabula_console fabula_debug fabula_driver fabula_save)
