"""Formats that hold notes with their entities."""
