import pytest

from inkhorn.documents import limits
from inkhorn.errors import DocumentError
from tests.support.sample_files import SAMPLES
from tests.support.translating import (
    backwards,
    through,
)


@pytest.mark.parametrize("name", SAMPLES)
async def test_a_translator_that_returns_its_input_changes_no_byte(name):
    assert await through(str, name, SAMPLES[name]) == SAMPLES[name]


@pytest.mark.parametrize("name", [*SAMPLES, "a.docx"])
async def test_an_empty_file_gives_an_empty_result(name):
    assert await through(backwards, name, b"") == b""


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"%PDF-1.7\n", "PDF"),
        ("a.docx", b"%PDF-1.7\n", "PDF"),
        ("a.txt", bytes(range(256)), "binary"),
        ("a.html", b"<p>Hello</p>", ".html"),
        ("a.srt", b"Only words", "no subtitles"),
        ("a.md", b">" * 100 + b" deep", "levels deep"),
        ("a.docx", b"Only words", "not a Word document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(DocumentError, match=cause):
        await through(backwards, name, data)


async def test_files_past_the_limits_are_refused():
    with pytest.raises(DocumentError, match="limit is 50,000,000"):
        await through(backwards, "a.txt", b"a" * (limits.MAX_FILE_BYTES + 1))
    with pytest.raises(DocumentError, match="limit is 5,000,000"):
        await through(backwards, "a.md", b"a" * (limits.MAX_CHARACTERS + 1))
