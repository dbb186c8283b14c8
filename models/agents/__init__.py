"""Agents, with their keys, limits and settings."""
