"""The CPython side of the runtime."""
