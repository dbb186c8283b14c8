"""The in-memory copy of what search needs to know about an agent's notes."""
