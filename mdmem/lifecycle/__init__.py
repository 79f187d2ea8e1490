"""How memories are added, used, replaced and cleaned up."""
