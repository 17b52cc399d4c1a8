fabula_layer(import USES fabula_console fabula_project)
