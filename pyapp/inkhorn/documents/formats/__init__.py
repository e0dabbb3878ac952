"""A reader for each kind of file, and the table that chooses one."""
