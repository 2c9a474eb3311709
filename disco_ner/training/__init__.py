"""From annotated documents to a trained recogniser."""
