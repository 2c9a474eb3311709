"""The recipe of the name encoder and ranker that the package ships, and their scores."""
