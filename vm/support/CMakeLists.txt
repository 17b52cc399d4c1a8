fabula_layer(support HOT EXCEPT graph value USES fmt::fmt)
