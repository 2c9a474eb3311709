"""What `fast` and `accurate` add to the paper's model. Each file is named for what it adds."""
