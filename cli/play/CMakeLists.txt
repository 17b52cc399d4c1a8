fabula_layer(play USES fabula_console fabula_machine fabula_driver)
