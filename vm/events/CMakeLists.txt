fabula_layer(events HOT USES fabula_heap fabula_economy fabula_stage fabula_world)
