"""A ZIP archive within its limits, in which some entries can be replaced."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy

from inkhorn.documents import limits
from inkhorn.documents.limits import check_limit
from inkhorn.errors import DocumentError


class Archive:
    def __init__(self, data: bytes) -> None:
        with _reporting_damage():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
            entries = self._zip.infolist()
            check_limit(len(entries), limits.MAX_ARCHIVE_ENTRIES, "The archive", "entries")
            unpacked = sum(entry.file_size for entry in entries)
            check_limit(unpacked, limits.MAX_UNPACKED_BYTES, "The file", "bytes when unpacked")
            if any(entry.flag_bits & 1 for entry in entries):
                raise DocumentError("The file is encrypted. Save a copy without a password, and try that.")
            # Damage in a picture should show now, not after the whole text has been translated.
            if damaged := self._zip.testzip():
                raise zipfile.BadZipFile(f"{damaged} fails its checksum")
        self.names = {name.lower(): name for name in self._zip.namelist()}

    def read_xml(self, *names: str) -> dict[str, bytes]:
        size = sum(self._zip.getinfo(name).file_size for name in set(names))
        check_limit(size, limits.MAX_XML_BYTES, "The document", "bytes of XML when unpacked")
        return {name: self._zip.read(name) for name in names}

    def write(self, changed: Mapping[str, bytes]) -> bytes:
        output = io.BytesIO()
        with _reporting_damage(), zipfile.ZipFile(output, "w") as target:
            for entry in self._zip.infolist():
                target.writestr(copy(entry), changed.get(entry.filename) or self._zip.read(entry))
        return output.getvalue()


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    # zipfile reports damage in all of these ways.
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError) as error:
        raise DocumentError(f"The file is damaged ({error}). Open it and save it again.") from None
