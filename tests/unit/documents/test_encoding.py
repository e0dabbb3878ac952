import pytest

from inkhorn.errors import DocumentError
from inkhorn.tasks.translation.translate import translate_file
from tests.support.sample_files import SAMPLES
from tests.support.translating import (
    FunctionModel,
    backwards,
    through,
    wordy,
)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
async def test_any_encoding_gives_utf8_with_the_same_line_ends(name, encoding, line_end):
    text = SAMPLES[name] + "\n“Café”\n"
    output = await through(wordy, name.upper(), text.replace("\n", line_end).encode(encoding))
    assert output.decode() == (await through(wordy, name, text)).replace("\n", line_end)


async def test_text_in_another_encoding_is_refused_and_not_garbled():
    with pytest.raises(DocumentError, match="encoding other than"):
        await translate_file(FunctionModel(str), "Hello、世界。".encode("shift-jis"), "a.txt", "de")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("It’s a café.\r\n".encode() + "It’s ours.".encode("windows-1252"), "UTF-8, but line 2"),
        ("Привет, мир".encode()[:-1], "UTF-8, but line 1"),
        (b"\xef\xbb\xbfOne\nTwo\nA caf\xe9", "UTF-8, but line 3"),
        ("One\nTwo".encode("utf-16")[:-1], "UTF-16LE, but line 2"),
        ("Привет, как дела?".encode("windows-1251"), "encoding other than"),
        (b"<?xml version='1.0' encoding='koi8-r'?> \x81", "encoding other than"),
    ],
)
async def test_damaged_or_mixed_text_is_refused_and_not_garbled(data, cause):
    with pytest.raises(DocumentError, match=cause):
        await translate_file(FunctionModel(str), data, "a.txt", "de")


@pytest.mark.parametrize("text", ["„Sehr groß“", "«\xa0Un café\xa0»", "Hääyö", "“A MAÇÃ”"])
async def test_windows_1252_that_is_partly_valid_utf8_by_chance_is_read(text):
    assert await through(str, "a.txt", text.encode("windows-1252")) == text.encode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
async def test_an_empty_file_with_a_byte_order_mark_gives_an_empty_result(encoding):
    assert await through(backwards, "a.srt", "".encode(encoding)) == b""
