// Stands in for the page's script.
