fabula_layer(lint USES fabula_ir fabula_project PRIVATE fabula_stage fabula_world)
