"""Conversations, whose messages are stored word for word."""
