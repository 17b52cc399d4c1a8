fabula_layer(console USES fabula_source)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS FABULA_VERSION="${Fabula_VERSION}")
