"""Documents from files and to files. `catalogue` lists every format."""
