fabula_layer(profile HOT EXCEPT report USES fabula_machine PRIVATE fabula_interpreter)
