fabula_layer(driver USES fabula_ir fabula_project PRIVATE fabula_check)
