"""The memory as tools for a model, defined once for MCP and for `tools()`."""
