fabula_layer(report USES fabula_console fabula_events)
