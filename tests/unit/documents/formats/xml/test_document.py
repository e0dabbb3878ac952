"""What holds for slides, sheets and OpenDocument text alike."""

import random
import re

import pytest

from inkhorn.documents.formats.table import prose_of
from inkhorn.errors import DocumentError
from tests.support.office_files import archive, entries, one_of_each, words_in
from tests.support.translating import backwards, through

FILES = one_of_each("Some words")
MARKUP = ["<a:t>", "</t>", "<text:p>", "]]>", "&amp;", "&#0;", "<!--", '""', "=1+1", "<f>", "Wort"]


@pytest.mark.parametrize("name", FILES)
async def test_a_file_is_known_by_its_content_and_changes_only_if_its_text_does(name):
    data, part = FILES[name]
    assert await prose_of(data, "") == "Some words"
    assert entries(await through(str, name, data)) == entries(data)
    assert words_in(await through(backwards, name, data), part) == ["emoS sdrow"]


@pytest.mark.parametrize("name", FILES)
async def test_what_a_model_writes_stays_text(name):
    chance, (data, part) = random.Random(name), FILES[name]
    for _ in range(10):
        answer = " ".join(chance.sample(MARKUP, 3)) + " Ende"
        output = await through(lambda _, answer=answer: answer, name, data)
        assert words_in(output, part) == [answer]
        assert not re.search(rb"<f>[^S]|formula=\"(?!of:=SUM)", b"".join(entries(output).values()))


@pytest.mark.parametrize("name", FILES)
async def test_damaged_xml_is_read_or_refused_but_never_crashes(name):
    chance, parts, refused = random.Random(name), entries(FILES[name][0]), 0
    for _ in range(60):
        part = chance.choice(list(parts)[1:])
        found = chance.choice(list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+|<[^>]*/>|/', parts[part])))
        other = chance.choice([b"", b"-1", b"0", b"9" * 30, b"ZZZZ1", b"A0:", "²".encode(), b"'["])
        damaged = parts | {part: parts[part][: found.start()] + other + parts[part][found.end() :]}
        try:
            await through(lambda text: f"{backwards(text)} mehr", name, archive(damaged))
        except DocumentError:
            refused += 1
    assert 0 < refused < 60


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda xml: b'<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]>' + xml, "DOCTYPE"),
        (lambda xml: xml[:-9], "damaged"),
        (lambda xml: xml + b"<a/>" * 200_000, "too large"),
    ],
    ids=["entity", "cut", "large"],
)
async def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, spoil, cause):
    data, part = FILES[name]
    with pytest.raises(DocumentError, match=cause):
        await prose_of(archive(entries(data) | {part: spoil(entries(data)[part])}), name)


@pytest.mark.parametrize("name", FILES)
async def test_a_file_that_is_encrypted_or_cut_short_is_refused(name):
    data = FILES[name][0]
    encrypted = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    if name.startswith("a.od"):
        encrypted = archive(entries(data) | {"META-INF/manifest.xml": "<m><encryption-data/></m>"})
    with pytest.raises(DocumentError, match="without a password"):
        await prose_of(encrypted, name)
    with pytest.raises(DocumentError, match="damaged"):
        await prose_of(data[:-40], name)
