"""Words, the inverted index and its cache, and ranking."""
