"""What coding agents touch: context, capture, hooks, hosts and the MCP server."""
