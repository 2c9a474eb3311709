"""File formats: one module each, chosen by `reading` and `writing`."""
