"""All that is particular to a language, in one table for each."""
