"""Text analysis: the terms of a note, and the terms, dates and intent of a query."""
