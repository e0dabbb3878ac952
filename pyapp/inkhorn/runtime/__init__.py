"""The seam between the browser and CPython."""
