"""The `disco-ner` command."""
