"""A store at one moment: what is live, what links to what, and how it was used."""
