import io
import zipfile

import pytest

from inkhorn.documents import limits
from inkhorn.documents.formats.table import open_file
from inkhorn.errors import DocumentError
from inkhorn.tasks.translation.translate import translate_file
from tests.support.sample_files import SAMPLES
from tests.support.translating import (
    FunctionModel,
    backwards,
    through,
    word_file,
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
        ("a.xml", b"<p>Hello</p>", ".xml"),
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


def _archive(*names):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name in names:
            archive.writestr(name, word_file(""))
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.zip", _archive("notes.txt"), "a ZIP archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_an_archive_is_not_word_for_being_an_archive(name, data, kind):
    with pytest.raises(DocumentError, match=f"is {kind}.* Markdown .* Word"):
        await open_file(data, name)


@pytest.mark.parametrize(
    ("name", "data", "found"),
    [("a.txt", word_file(""), "Word"), ("a.srt", SAMPLES["a.vtt"].encode(), "WebVTT")],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_the_content_wins_over_the_name(name, data, found):
    assert (await open_file(data, name)).format.name == found


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.vtt"])
async def test_a_file_of_too_many_lines_is_refused(name):
    with pytest.raises(DocumentError, match="lines, and the limit is 500,000"):
        await open_file(b"WEBVTT" + b"\n" * 600_000, name)


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("space", [" ", "\n    "])
async def test_icu_messages_and_shortcodes_keep_their_syntax(name, space):
    icu = f"{{n, plural,{space}one {{# new file}}{space}other {{{{who}} has # files. Look!}}}}"
    source, warnings = f"Hello.\n\nSee :material-arrow-down: for {icu} now.\n\nThe {icu}", []
    output = await translate_file(FunctionModel(), source.encode(), name, "de", on_warning=warnings.append)
    assert output.decode() == f"olleH.\n\neeS :material-arrow-down: rof {icu} won.\n\nehT {icu}"
    assert [each.line for each in warnings if "plural" in each.reason] == [3, 5 + icu.count("\n")]
