"""File formats: find the prose, and put other prose in its place."""
