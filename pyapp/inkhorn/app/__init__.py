"""What the page asks for, as Python handlers."""
