"""Export and import on the server: the record format, and reading and storing records."""
