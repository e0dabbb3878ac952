"""Manifests, and the stage plan that runs them."""
