"""Finding documents, which are notes, messages and experience: the index, vectors, ranking and the briefing."""
