"""Experience, and the reflections that study it: when they are due, and how they are claimed and completed."""
