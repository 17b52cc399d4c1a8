# From the bottom up: a layer uses only those before it.
fabula_add_folders(support text bytecode analysis heap stage world economy events interpreter tune machine internals save
                   profile record debug explore api)
