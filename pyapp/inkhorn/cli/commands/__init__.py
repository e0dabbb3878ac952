"""The subcommands. Each has `USAGE`, `add_arguments(parser)` and `run(arguments)`, which may be async.

Heavy parts are imported in `run`, which keeps `--help` and a mistyped flag quick.
"""
