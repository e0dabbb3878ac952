"""Summaries of a document, and answers to questions about it."""
