"""The in-memory copy of what search needs to know about documents, cached by scope."""
