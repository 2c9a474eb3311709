"""Views of documents and scores."""
