"""Models: sentences in, mentions out."""
