"""Translating texts and files."""
