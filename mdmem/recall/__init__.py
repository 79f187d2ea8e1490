"""What to give an agent, and the block that holds it."""
