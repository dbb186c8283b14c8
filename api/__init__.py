"""The interfaces: GraphQL, the page, MCP and the command line."""
