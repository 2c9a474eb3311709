"""Formats that are written for people and spreadsheets, and never read back."""
