fabula_layer(project USES fabula_syntax)
