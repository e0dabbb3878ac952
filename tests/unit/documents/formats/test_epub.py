import io
import zipfile
from xml.etree import ElementTree

import pytest

from inkhorn.documents.formats.table import open_file, read_document
from inkhorn.errors import DocumentError
from tests.support.reading_files import writing_markup
from tests.support.sample_files import epub_file, xhtml
from tests.support.translating import backwards, part_of, through

CHAPTERS = ("<h1>The start</h1>\n<p>It was <em>very</em> late.</p>", "<p>We went&nbsp;home.</p>")


def _entries(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _encryption(algorithm):
    return {
        "META-INF/encryption.xml": f'<encryption><e:EncryptionMethod Algorithm="{algorithm}"/></encryption>'
    }


async def test_chapters_contents_and_title_are_translated_and_the_rest_is_copied():
    font = {"book/a.otf": bytes(range(256)), **_encryption("http://www.idpf.org/2008/embedding")}
    output = await through(backwards, "", epub_file(*CHAPTERS, extra=font))
    assert "ehT rood</dc:title><dc:creator>Bill Brown</dc:creator><dc:language>de<" in part_of(
        output, "book/a.opf"
    )
    assert '"de"><docAuthor><text>Bill Brown</text></docAuthor><navLabel><text>tsriF' in part_of(
        output, "book/toc.ncx"
    )
    assert 'part%200.xhtml">tsriF trap<' in part_of(output, "book/nav.xhtml")
    expected = xhtml("<h1>ehT trats</h1>\n<p>tI saw <em>yrev</em> etal.</p>").replace('"en"', '"de"')
    assert part_of(output, "book/text/part 0.xhtml") == expected
    assert _entries(output)["book/a.otf"] == font["book/a.otf"]


async def test_a_book_is_read_in_the_order_of_its_spine_and_places_are_chapters():
    book = await read_document(epub_file(*CHAPTERS), "a.epub")
    assert book.prose() == "The start\n\nIt was very late.\n\nWe went home."
    assert [book.place(each.line) for each in book.passages] == [
        "the book's title and description",
        *["chapter 1 (The start)"] * 2,
        "chapter 2",
        *["the contents"] * 2,
    ]


async def test_a_book_that_was_zipped_by_hand_gets_its_type_first_and_stored():
    output = await through(backwards, "a.epub", epub_file(*CHAPTERS, extra={"mimetype": None}))
    assert output[30:58] == b"mimetypeapplication/epub+zip"


async def test_a_title_that_names_its_language_is_translated():
    package = part_of(epub_file(""), "book/a.opf").replace("<dc:title>", '<dc:title xml:lang="en">')
    output = await through(backwards, "a.epub", epub_file("", extra={"book/a.opf": package}))
    assert '<dc:title xml:lang="de">ehT rood<' in part_of(output, "book/a.opf")


async def test_entities_are_not_expanded_and_an_old_encoding_becomes_utf8():
    page = '<?xml version="1.0" encoding="latin1"?><!DOCTYPE a [<!ENTITY a "&a;&a;">]><p>Süß &a; tea</p>'
    book = epub_file("", extra={"book/text/part 0.xhtml": page.encode("latin1")})
    expected = page.replace("latin1", "utf-8").replace("Süß &a; tea", "ßüS &a; aet")
    assert part_of(await through(backwards, "a.epub", book), "book/text/part 0.xhtml") == expected


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (_encryption("http://www.w3.org/2001/04/xmlenc#aes128-cbc"), "DRM"),
        ({"book/a.opf": None}, "package file is missing"),
        ({"book/text/part 0.xhtml": None}, "0.xhtml is missing"),
        ({"book/text/part 0.xhtml": bytes(range(256))}, "damaged or encrypted"),
        ({"book/text/part 0.xhtml": "<br/>" * 500_001}, "too large"),
    ],
    ids=["drm", "package", "chapter", "binary", "large"],
)
async def test_a_book_that_cannot_be_read_is_refused(extra, cause):
    with pytest.raises(DocumentError, match=cause):
        await open_file(epub_file(*CHAPTERS, extra=extra), "a.epub")


@pytest.mark.parametrize("seed", range(10))
async def test_a_book_stays_xml_whatever_a_model_writes(seed):
    book = epub_file(CHAPTERS[0])
    assert _entries(await through(str, "a.epub", book)) == _entries(book)
    output = await through(writing_markup(seed), "a.epub", book)
    for name in list(_entries(book))[1:]:
        before, after = (
            [each.tag for each in ElementTree.fromstring(_entries(data)[name]).iter()]
            for data in (book, output)
        )
        assert after == before
