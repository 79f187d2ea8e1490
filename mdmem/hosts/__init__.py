"""Hosts' settings, git's pre-commit hook, and doctor."""
