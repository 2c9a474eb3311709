"""Bytes in and out: files and archives, the rows and records in them, safe writing, and workers."""
