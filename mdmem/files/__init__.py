"""A memory, its header, and safe ways to read and write it."""
