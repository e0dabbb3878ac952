"""The `inkhorn` command."""
