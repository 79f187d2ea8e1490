"""The watchdog observer, the watcher process and its client."""
