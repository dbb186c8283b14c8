"""The in-memory copy of what search needs to know about notes, cached by scope."""
