"""Memory in pull requests: git, check and diff."""
