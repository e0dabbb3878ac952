import io
import struct
import tracemalloc
import zipfile

import pytest

from inkhorn.documents.formats.archive import Archive
from inkhorn.errors import DocumentError


class _Pipe(io.BytesIO):
    """Written to this, an entry's sizes follow its data."""

    def seek(self, *_):
        raise OSError


def packed(entries, method=zipfile.ZIP_DEFLATED, output=None):
    output = output or io.BytesIO()
    with zipfile.ZipFile(output, "w", method, compresslevel=1) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return output.getvalue()


def with_size(data, place, size):
    """The last entry's packed (20) or unpacked (24) size, as the directory states it."""
    start = data.rindex(b"PK\x01\x02") + place
    return data[:start] + struct.pack("<I", size) + data[start + 4 :]


@pytest.mark.parametrize("output", [io.BytesIO, _Pipe])
def test_entries_that_do_not_change_are_copied_as_they_were_packed(output):
    entries = {"größe.bin": b"abc" * 5000, "b.xml": b"old", "c/": b"", "d.bin": b"end"}
    source = packed(entries, output=output())
    before, after = (
        zipfile.ZipFile(io.BytesIO(data)) for data in (source, Archive(source).write({"b.xml": b"new"}))
    )
    assert [(name, after.read(name)) for name in after.namelist()] == [*(entries | {"b.xml": b"new"}).items()]
    # Packed anew, at the usual level, it would be smaller.
    assert after.infolist()[0].compress_size == before.infolist()[0].compress_size


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (packed({"a": b"a"}, zipfile.ZIP_BZIP2), "other than deflate"),
        (packed({"one": b"a", "two": b"b"}).replace(b"two", b"one"), "two entries named one"),
        (with_size(packed({"a": b"a"}), 20, 5000), "overlap"),
        (with_size(packed({"a": b"a"}), 24, 2**31), "when unpacked"),
        (packed({"a": b"a"}) + b"PK\x01\x02" * 10_000, "entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_could_take_much_time_or_memory_is_refused(data, cause):
    with pytest.raises(DocumentError, match=cause):
        Archive(data)


def test_an_entry_that_understates_its_size_is_not_unpacked():
    data = with_size(packed({"a": bytes(20_000_000)}), 24, 10)
    tracemalloc.start()
    try:
        with pytest.raises(DocumentError, match="checksum"):
            Archive(data)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_an_entrys_name_is_shown_as_text():
    data = packed({"\x1b[31m\u202ered\n.png": b"picture"}, zipfile.ZIP_STORED).replace(b"picture", b"damaged")
    with pytest.raises(DocumentError) as refusal:
        Archive(data)
    assert r"\x1b[31m\u202ered\n.png" in str(refusal.value)
