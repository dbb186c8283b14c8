"""Adapters to the interfaces of agent frameworks. Each module needs its framework, which is an optional extra."""
