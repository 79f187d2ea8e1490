"""What is set up, what is broken, and the remedy."""
