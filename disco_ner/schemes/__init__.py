"""Ways to write one label's mentions as tags or as a graph, and to read them back."""
