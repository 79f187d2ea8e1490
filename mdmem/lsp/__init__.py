"""The language server, and its client for VS Code."""
