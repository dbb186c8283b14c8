"""The notes and questions that the sections measure with."""
