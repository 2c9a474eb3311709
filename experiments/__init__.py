"""Recipes that train and score on known corpora, and their current results."""
