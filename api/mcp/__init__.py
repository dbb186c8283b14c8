"""The MCP server and its tools, over HTTP and standard input and output."""
