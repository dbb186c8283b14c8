"""Text analysis: the terms of a document, and the terms, dates and intent of a query."""
