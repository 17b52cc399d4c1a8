# From the bottom up: a layer uses only those before it.
fabula_add_folders(system source syntax format project ir check lint text codegen driver api)
