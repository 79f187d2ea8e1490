"""The parts of an installation, each of which adds itself to a file's text or removes itself."""
