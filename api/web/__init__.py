"""The page and GraphiQL, with their static files."""
