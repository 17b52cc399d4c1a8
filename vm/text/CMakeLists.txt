fabula_layer(text EXCEPT language_tag locale USES fabula_support)
