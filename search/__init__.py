"""Finding notes: the index, vectors, ranking and the briefing."""
