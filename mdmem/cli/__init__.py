"""The mdmem command: parse, call, render."""
