fabula_layer(support HOT USES fmt::fmt)
