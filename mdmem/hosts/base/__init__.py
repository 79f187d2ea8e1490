"""What the modules of all hosts build on. Every hook imports it, so it must stay light."""
