"""One module for each kind of terminology file."""
