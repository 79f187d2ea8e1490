"""Serving the hosts' hooks."""
