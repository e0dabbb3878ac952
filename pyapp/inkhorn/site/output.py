"""The folder that a site is built into. A rebuild replaces only what a build wrote and nobody has changed."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from inkhorn.errors import InkhornError
from inkhorn.runtime.names import LISTING, SITE_FILE
from inkhorn.runtime.native.cache import scratch_folder
from inkhorn.runtime.native.files import file_digest
from inkhorn.site.files import Files
from inkhorn.site.ledger import LEDGER, Ledger

HASH_LENGTH = 16
OWN_FOLDERS = ("static", "models", "wheels", "licenses", "examples")
OWN_FILES = ("index.html", "inkhorn.js", "inkhorn.d.ts", "app.webmanifest", "service-worker.js")
MOST_NAMED = 5


class SiteWriter:
    """Gathers a site's files. Nothing in the folder changes until `save` has found that nothing is lost."""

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
        self._files: dict[str, bytes | Path] = {}
        self._settings: set[str] = set()

    def add(self, files: Mapping[str, bytes | Path]) -> None:
        """Files are saved in the order in which they were added. A path stands for that file's content."""
        self._files.update(files)

    def add_settings(self, files: Files) -> None:
        """Files that give way to the user's own, or to the user's changes."""
        self.add(files)
        self._settings.update(files)

    def add_hashed(self, files: Files) -> str:
        """Add a folder that is named by its content (see web/bridge/static.js), and return its path."""
        described = {
            name: {"size": len(content), "sha256": _digest(content)}
            for name, content in sorted(files.items())
        }
        listing = json.dumps(described).encode()
        folder = f"static/{_digest(listing)[:HASH_LENGTH]}/"
        self.add({folder + name: content for name, content in {**files, LISTING: listing}.items()})
        self.folders.append(folder)
        return folder

    def save(self) -> list[str]:
        """Write the site, and remove the rest of the last one. Returns the changed files that were kept."""
        ledger = Ledger(self.root)
        digests = {name: _digest(content) for name, content in self._files.items()}
        present = {name for name in ledger.names | digests.keys() if (self.root / name).is_file()}
        current = {name for name in present if file_digest(self.root / name) == digests.get(name)}
        ledger.note(digests)
        changed = {name for name in present - current if not (ledger.wrote(name) or self._is_cut(name))}
        self._refuse_to_replace(sorted(changed & digests.keys() - self._settings))

        with scratch_folder(self.root) as scratch:
            ledger.save(scratch)  # first, so that the next build knows this one's files even if it is killed
            for name in (name for name in digests if name not in current and name not in changed):
                self._write(name, scratch / "file")
            for name in present - changed - digests.keys():
                self._remove(name)
            ledger.keep_only(digests)
            ledger.save(scratch)
        return sorted(changed)

    def _is_cut(self, name: str) -> bool:
        """Whether a file that is named by its content is only the start of itself, as after a broken copy."""
        if name not in self._files or not name.startswith(("static/", "models/")):
            return False
        content = self._files[name]
        whole = content.read_bytes() if isinstance(content, Path) else content
        return whole.startswith((self.root / name).read_bytes())

    def _refuse_to_replace(self, names: list[str]) -> None:
        if names:
            more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
            raise InkhornError(
                f"The build would replace files in {self.root} that are not as it wrote them: "
                f"{', '.join(names[:MOST_NAMED])}{more}. Nothing was written. "
                "Move or delete them, or build into another folder."
            )

    def _write(self, name: str, partial: Path) -> None:
        """In one step, because the folder may be served meanwhile."""
        content, path = self._files[name], self.root / name
        if isinstance(content, Path):
            shutil.copyfile(content, partial)
        else:
            partial.write_bytes(content)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.replace(path)

    def _remove(self, name: str) -> None:
        path = self.root / name
        if path.resolve().is_relative_to(self.root.resolve()):
            path.unlink()
            while (path := path.parent) != self.root and not any(path.iterdir()):
                path.rmdir()


def _digest(content: bytes | Path) -> str:
    return file_digest(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()
