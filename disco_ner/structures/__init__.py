"""Tensor algorithms that have no weights."""
