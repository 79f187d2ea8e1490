"""The MCP server: five tools, the pinned memories as a resource, and two prompts."""
