"""The embedding model and the vectors of notes."""
