"""The commands, by subject. A run imports only the module of its own."""
