"""Webhooks: which exist, and what waits to be sent to them."""
