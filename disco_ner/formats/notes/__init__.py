"""Formats that hold bare notes: plain text and tables."""
