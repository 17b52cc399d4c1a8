fabula_layer(codegen USES fabula_ir)
