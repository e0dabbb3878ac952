"""The Pyodide side of the runtime."""
