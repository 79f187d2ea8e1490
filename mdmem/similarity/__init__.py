"""How `likeness` reads two texts, and tells agreement from contradiction, with no model."""
