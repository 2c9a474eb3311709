"""Sentences and tokens, and the conversion between characters and tokens."""
