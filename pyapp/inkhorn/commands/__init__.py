"""The subcommands. Each has `add_arguments(parser)` and `run(arguments)`, and imports heavy parts in `run`."""
