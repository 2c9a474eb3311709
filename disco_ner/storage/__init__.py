"""The model folder and its card."""
