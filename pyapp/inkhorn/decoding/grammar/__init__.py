"""`json_schema`, `regex` and `choices`. docs/dev/grammar.md shows how the files fit together."""
