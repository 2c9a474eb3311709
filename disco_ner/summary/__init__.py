"""From the mentions in notes to a list of problems."""
