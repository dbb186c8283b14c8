"""The full-text index in Meilisearch: its process, its documents and its posting lists."""
