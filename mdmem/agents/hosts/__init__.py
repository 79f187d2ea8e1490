"""Connecting coding agents: what each host is given, and editing its settings without loss."""
