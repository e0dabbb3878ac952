"""A ZIP archive within its limits, of which only the entries that change are written anew."""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping
from copy import copy

from inkhorn.documents import limits
from inkhorn.documents.limits import check_limit
from inkhorn.errors import DocumentError

ENCRYPTED = "The file is encrypted. Save a copy without a password, and try that."
_DIRECTORY_RECORD = b"PK\x01\x02"
_LOCAL_HEADER = struct.Struct("<26xHH")  # it ends in the lengths of the name and of the extra field
_IS_ENCRYPTED, _SIZES_FOLLOW_DATA = 1, 8  # an entry's flags
_LONGEST_QUOTE = 200


def as_text(quote: object) -> str:
    """Something from a file, such as an entry's name, made fit for a message."""
    text = str(quote)
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text[:_LONGEST_QUOTE])
    return shown + "…" * (len(text) > _LONGEST_QUOTE)


class Archive:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.size = len(data)
        # Counted before zipfile makes an object of each.
        check_limit(data.count(_DIRECTORY_RECORD), limits.MAX_ARCHIVE_ENTRIES, "The archive", "entries")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
            self._check()
        # zipfile reports damage in all of these ways.
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError) as error:
            raise DocumentError(
                f"The file is damaged ({as_text(error)}). Open it and save it again."
            ) from None
        self._names = {name.lower().replace("\\", "/"): name for name in self._zip.namelist()}

    def names(self) -> list[str]:
        return self._zip.namelist()

    def find(self, name: str) -> str | None:
        """The entry of this name, in whatever letter case and with either kind of slash."""
        return self._names.get(name.lower())

    def read_xml(self, *names: str) -> dict[str, bytes]:
        entries = {name: self._zip.getinfo(name) for name in names}
        size = sum(entry.file_size for entry in entries.values())
        check_limit(size, limits.MAX_XML_BYTES, "The document", "bytes of XML when unpacked")
        # Without a size, zipfile would unpack up to a gigabyte of an entry that understates its own.
        return {name: self._zip.open(entry).read(entry.file_size) for name, entry in entries.items()}

    def write(self, changed: Mapping[str, bytes]) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as target:
            for original in self._zip.infolist():
                entry = copy(original)
                entry.extra = b""  # it may hold sizes and offsets, which no longer apply
                if entry.filename in changed:
                    target.writestr(entry, changed[entry.filename])
                else:
                    # zipfile has no call that copies an entry without unpacking and packing it.
                    entry.header_offset = output.tell()
                    entry.flag_bits &= ~_SIZES_FOLLOW_DATA
                    output.write(entry.FileHeader() + self._packed(original))
                    target.filelist.append(entry)
                    target.start_dir = output.tell()
        return output.getvalue()

    def _packed(self, entry: zipfile.ZipInfo) -> bytes:
        lengths = _LOCAL_HEADER.unpack_from(self._data, entry.header_offset)
        start = entry.header_offset + _LOCAL_HEADER.size + sum(lengths)
        return self._data[start : start + entry.compress_size]

    def _check(self) -> None:
        entries = self._zip.infolist()
        unpacked = sum(entry.file_size for entry in entries)
        check_limit(unpacked, limits.MAX_UNPACKED_BYTES, "The file", "bytes when unpacked")
        if sum(entry.compress_size for entry in entries) > len(self._data):
            raise zipfile.BadZipFile("its entries overlap")
        seen = set()
        for entry in entries:
            if entry.flag_bits & _IS_ENCRYPTED:
                raise DocumentError(ENCRYPTED)
            # Documents use no others, and zipfile does not bound what those unpack to.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile(f"{entry.filename} is packed by a method other than deflate")
            if entry.filename in seen:
                raise zipfile.BadZipFile(f"it has two entries named {entry.filename}")
            seen.add(entry.filename)
        # Damage in a picture should show now, not after the whole text has been translated.
        if (damaged := self._zip.testzip()) is not None:
            raise zipfile.BadZipFile(f"{damaged} fails its checksum")
        if any(len(self._packed(entry)) < entry.compress_size for entry in entries):
            raise zipfile.BadZipFile("an entry reaches past its end")
