"""Memory in pull requests: check, diff and the review queue."""
