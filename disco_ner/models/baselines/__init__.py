"""The systems that Wang & Lu compare their model with (section 4.1 and Table 2)."""
