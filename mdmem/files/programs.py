"""Moved to shell.py."""

from mdmem.files.shell import find_program as find_program
