"""The folder that a site is built into. A rebuild replaces the site in it, and leaves other files alone."""

import hashlib
import json
from pathlib import Path

from inkhorn.errors import InkhornError
from inkhorn.site.files import Files, write_files

SITE_FILE = "inkhorn-site.json"
FORMAT = 1
LISTING = "files.json"
OWN_FOLDERS = ("static", "models", "wheels", "licenses", "examples")
OWN_FILES = ("index.html", "inkhorn.js", "inkhorn.d.ts", "app.webmanifest", "service-worker.js", "_headers")
# Every file that builds have written here, so that the next one removes nothing else.
LEDGER = ".inkhorn-files"


class Output:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise InkhornError(f"{root} is a file. A site needs a folder.")
        taken = [name for name in OWN_FOLDERS + OWN_FILES if (root / name).exists()]
        if taken and not (root / LEDGER).exists() and not (root / SITE_FILE).exists():
            raise InkhornError(
                f"{root} has a {taken[0]} that Inkhorn did not make. Build into a new or an empty folder."
            )
        self.root = root
        self.folders: list[str] = []
        self._written: set[str] = set()

    def write(self, files: Files) -> None:
        self.claim(list(files))
        write_files(self.root, files)

    def claim(self, names: list[str]) -> None:
        self._written.update(names)
        self.root.mkdir(parents=True, exist_ok=True)
        with (self.root / LEDGER).open("a", encoding="utf-8") as ledger:
            ledger.writelines(f"{name}\n" for name in names)

    def write_hashed(self, files: Files) -> str:
        """Write a folder that is named by its content (see web/bridge/static.js), and return its path."""
        described = {
            name: {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
            for name, content in sorted(files.items())
        }
        listing = json.dumps(described).encode()
        folder = f"static/{hashlib.sha256(listing).hexdigest()[:16]}/"
        self.write({folder + name: content for name, content in {**files, LISTING: listing}.items()})
        self.folders.append(folder)
        return folder

    def remove_stale(self) -> None:
        ledger = self.root / LEDGER
        for name in set(ledger.read_text(encoding="utf-8").splitlines()) - self._written:
            path = self.root / name
            if path.resolve().is_relative_to(self.root.resolve()) and path.is_file():
                path.unlink()
                while (path := path.parent) != self.root and not any(path.iterdir()):
                    path.rmdir()
        ledger.write_text("".join(f"{name}\n" for name in sorted(self._written)), encoding="utf-8")
