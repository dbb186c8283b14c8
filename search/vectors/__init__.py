"""The embedding model and the vectors of documents."""
