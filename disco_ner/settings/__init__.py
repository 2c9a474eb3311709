"""The settings of each part of a model, the presets, and the flat names that users and files see."""
