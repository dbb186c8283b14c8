"""Sending transcripts, and reading and erasing conversations."""
