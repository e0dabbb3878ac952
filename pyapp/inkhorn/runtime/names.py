"""The names of a site's own files, and the rule for names that come from a manifest or a config."""

from urllib.parse import quote

from inkhorn.errors import ModelError

SITE_FILE = "inkhorn-site.json"
SITE_FORMAT = 1
LISTING = "files.json"


def check_name(name: str, location: str) -> str:
    """Return `name` if it is a relative path that stays in the folder on every system."""
    parts = name.split("/")
    if any(part in ("", "..") for part in parts) or any(sign in name for sign in "\\:\0"):
        raise ModelError(f"The file name {name!r} leads outside the model's folder, {location}.")
    return name


def file_url(folder: str, name: str) -> str:
    """With the escapes of encodeURIComponent, because the page stores files under these addresses too."""
    return folder + quote(check_name(name, folder), safe="/!*'()")
