"""Sending what waits in the queue of deliveries."""
