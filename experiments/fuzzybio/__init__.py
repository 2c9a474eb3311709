"""Dirkson et al.'s study of FuzzyBIO, by cross-validation: `python -m experiments.fuzzybio --help`."""
