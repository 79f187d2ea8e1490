"""`install`, `uninstall` and `doctor`: for hosts, and for git's pre-commit hook."""
