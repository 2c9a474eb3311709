"""Scores and corpus statistics."""
