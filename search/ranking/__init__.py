"""The cut and the scoring of a search, as pure functions over arrays that have one entry for each document."""
