"""MCP over HTTP. The tools are the client's, which also serves them on standard input and output."""
