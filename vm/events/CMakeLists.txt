fabula_layer(events HOT EXCEPT choices failure inputs invariants name_index production program recovery stage tolls values
             USES fabula_heap fabula_economy fabula_stage fabula_world PRIVATE fabula_analysis)
# As one unit, so that a wait's many small steps are inlined.
set_target_properties(fabula_events PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
