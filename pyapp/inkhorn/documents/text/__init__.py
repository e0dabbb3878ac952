"""Prose: its sentences, what is hidden from a model, and where its markup goes."""
