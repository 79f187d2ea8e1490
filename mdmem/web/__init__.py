"""The page that mdmem web serves."""
