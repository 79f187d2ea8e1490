"""One module a command. Each has `configure(parser)`, `run(args)` and `EXAMPLES`."""
