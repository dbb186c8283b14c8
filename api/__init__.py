"""The doors: GraphQL, the page, MCP and the command line."""
