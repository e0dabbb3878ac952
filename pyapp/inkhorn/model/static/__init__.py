"""Our own graphs, and their cache."""
