"""What shell_calls.py reads a transcript with."""

from mdmem.hosts.base.records import tail as tail
