"""From a mention's words to a terminology's concepts. Only `dense` imports torch."""
