"""The corpus of notes that the starter learns from. docs/corpus.md describes it."""
