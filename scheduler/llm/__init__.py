"""The client of the server's language model."""
