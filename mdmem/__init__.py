"""Memory for coding agents, as Markdown files that you edit, review and commit."""

__version__ = "0.1.0"
