"""Saving and loading models and linkers, as folders."""
