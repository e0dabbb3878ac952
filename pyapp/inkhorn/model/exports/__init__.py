"""Other tools' graphs, and their cache."""
