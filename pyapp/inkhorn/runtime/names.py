"""The rule for file names that come from a manifest or a config."""

from inkhorn.errors import ModelError


def check_name(name: str, location: str) -> str:
    """Return `name` if it is a relative path that stays in the folder on every system."""
    parts = name.split("/")
    if any(part in ("", "..") for part in parts) or any(sign in name for sign in "\\:\0"):
        raise ModelError(f"The file name {name!r} leads outside the model's folder, {location}.")
    return name
