fabula_layer(lines USES fabula_ir)
