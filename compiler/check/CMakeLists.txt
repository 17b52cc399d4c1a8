fabula_layer(check USES fabula_ir fabula_project)
