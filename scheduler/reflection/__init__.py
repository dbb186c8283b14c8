"""The reflection prompt, and reflections that the server runs with its own model."""
