"""What builds have written into a folder, by which a rebuild tells their files from the user's."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from inkhorn.model.manifest import MANIFEST_NAME
from inkhorn.runtime.names import LISTING, SITE_FILE

LEDGER = ".inkhorn-files"
# Format 2 has this line, then "SHA-256 name" for each file. Format 1 has only names.
HEADING = "# inkhorn ledger 2"
# The hashes of the files that came with format 1 and that no listing or manifest in the site describes.
FORMAT_1_FILES = Path(__file__).with_name("ledger-1.sha256")
CREDITS = "licenses/README.txt"  # ends with a line for each model
MODEL_CREDIT = re.compile(rb"^\S+ \(from .*\)\n", re.MULTILINE)


class Ledger:
    def __init__(self, root: Path) -> None:
        self._root = root
        path = root / LEDGER
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []
        if lines[:1] == [HEADING]:
            self._entries = {(line[65:], line[:64]) for line in lines[1:]}
        else:
            self._entries = set(_recognise(root, lines))

    @property
    def names(self) -> set[str]:
        return {name for name, _ in self._entries if name}

    def wrote(self, name: str) -> bool:
        """Whether the file is as a build wrote it."""
        content = (self._root / name).read_bytes()
        return any((name, digest) in self._entries for digest in _digests(content))

    def note(self, digests: Mapping[str, str]) -> None:
        self._entries.update(digests.items())

    def keep_only(self, digests: Mapping[str, str]) -> None:
        self._entries = set(digests.items())

    def save(self, scratch: Path) -> None:
        lines = [HEADING, *(f"{digest} {name}" for name, digest in sorted(self._entries)), ""]
        (scratch / LEDGER).write_bytes("\n".join(lines).encode())
        (scratch / LEDGER).replace(self._root / LEDGER)


def _digests(content: bytes) -> list[str]:
    """Line ends that git has changed are nobody's work."""
    unix = content.replace(b"\r\n", b"\n")
    return [hashlib.sha256(form).hexdigest() for form in (content, unix, unix.replace(b"\n", b"\r\n"))]


def _recognise(root: Path, names: list[str]) -> Iterator[tuple[str, str]]:
    """Entries for a site whose ledger has no hashes or is lost: the site describes most of its own files."""
    if not names and not (root / SITE_FILE).exists():
        return
    known = set(FORMAT_1_FILES.read_text(encoding="utf-8").split())
    for path in [*root.glob(f"static/*/{LISTING}"), *root.glob(f"models/**/{MANIFEST_NAME}")]:
        content = path.read_bytes()
        known.update(re.findall(r"\b[0-9a-f]{64}\b", content.decode(errors="replace")))
        known.update(digest for digest in _digests(content) if digest.startswith(path.parent.name))
    patterns = ("*.*", "_headers", "examples/*", "licenses/*", "wheels/*", f"models/**/{MANIFEST_NAME}")
    for name in names or [path.relative_to(root).as_posix() for one in patterns for path in root.glob(one)]:
        with suppress(OSError):
            content = (root / name).read_bytes()
            fixed = MODEL_CREDIT.sub(b"", content.replace(b"\r\n", b"\n")) if name == CREDITS else content
            if name == SITE_FILE or known.intersection(_digests(fixed)):
                yield name, hashlib.sha256(content).hexdigest()
    for name in filter(None, names):  # what a killed build of that format left
        partial = Path(name).with_name(f".{Path(name).name}.partial")
        with suppress(OSError):
            yield partial.as_posix(), hashlib.sha256((root / partial).read_bytes()).hexdigest()
