"""From annotated documents to a trained recogniser or linker."""
