"""Keeping a site whole on its way through git, which may change line ends and leave files out."""

import shutil
import subprocess
from pathlib import Path

from inkhorn.site.files import Files
from inkhorn.site.ledger import LEDGER, Ledger
from inkhorn.site.output import OWN_FILES, OWN_FOLDERS

CHECKED_FOLDERS = ("static", "models", "wheels")
AS_IT_IS = "-text -ident -working-tree-encoding"


def git_files() -> Files:
    """Those at the top name only the site's files. Those further down hold even beside the user's own."""
    paths = [*(f"/{name}/**" for name in OWN_FOLDERS), *(f"/{name}" for name in OWN_FILES)]
    paths += ["/inkhorn-site.json", "/_headers", "/.nojekyll", f"/{LEDGER}"]
    files = {
        ".gitattributes": [f"{path} {AS_IT_IS}" for path in paths],
        ".gitignore": [f"!{path.removesuffix('**')}" for path in paths],
        **{f"{name}/.gitattributes": [f"* {AS_IT_IS}"] for name in CHECKED_FOLDERS},
        **{f"{name}/.gitignore": ["!*"] for name in CHECKED_FOLDERS},
    }
    heading = "# Written by `inkhorn build`. Browsers check the site's files byte for byte."
    return {name: "\n".join([heading, *lines, ""]).encode() for name, lines in files.items()}


def ignored_files(site: Path) -> list[str]:
    """The files that a commit of the site would lack. None where git would take no part of it."""
    git = shutil.which("git")
    if git is None:
        return []
    names = sorted(Ledger(site).names)
    command = [git, "check-ignore", "--stdin", "-z"]
    done = subprocess.run(command, cwd=site, input="\0".join(names), capture_output=True, encoding="utf-8")
    ignored = done.stdout.split("\0")[:-1]
    return ignored if len(ignored) < len(names) else []
