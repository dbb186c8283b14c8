"""Reads that span several parts: subscriptions, the related rows of an answer, and progress by week."""
