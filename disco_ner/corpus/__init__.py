"""Changes to many documents at once: choosing them, splitting them, renaming labels and concepts."""
