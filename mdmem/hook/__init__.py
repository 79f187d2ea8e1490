"""Serving the hooks of Claude Code, Codex and Gemini CLI."""
