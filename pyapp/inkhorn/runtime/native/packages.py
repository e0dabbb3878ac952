"""In CPython, pip installed every dependency with the package."""


async def require(*distributions: str) -> None:
    """Make the distributions importable, which they already are."""
