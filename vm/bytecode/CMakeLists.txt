fabula_layer(bytecode EXCEPT disassembler tables verifier verifier/tables verifier/wording USES fabula_support fabula_text)
