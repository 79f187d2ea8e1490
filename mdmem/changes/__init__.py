"""Every change to a memory's file."""
