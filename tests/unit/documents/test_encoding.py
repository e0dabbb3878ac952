import pytest

from inkhorn.documents.encoding import decode_text
from inkhorn.errors import EncodingError, OptionError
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
    text = SAMPLES[name].replace("\r", "") + "\n“Café”\n"
    output = await through(wordy, name.upper(), text.replace("\n", line_end).encode(encoding))
    mark = "\ufeff" * (name == "a.csv")  # without it, Excel takes UTF-8 for a code page
    assert output.decode() == mark + (await through(wordy, name, text)).replace("\n", line_end)


CUE = "1\r\n00:00:01,000 --> 00:00:02,000\r\n{}\r\n"
POLISH = "Dzień dobry, proszę usiąść. Pociąg do Łodzi odjeżdża o świcie."
ENGLISH = "The train leaves in the morning, and we will be on it. " * 6000


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("windows-1250", "Astăzi este o zi frumoasă şi caldă."),
        ("windows-1250", "Astăzi este o zi „frumoasă” şi caldă."),
        ("windows-1250", POLISH),
        ("windows-1250", CUE.format(POLISH)),
        ("windows-1250", ENGLISH + POLISH),
        ("windows-1251", "Привет, как дела?"),
        ("windows-1253", "Το τρένο φεύγει το πρωί από τον σταθμό."),
        ("windows-1254", "Bugün hava çok güzel, değil mi?"),
        ("iso-8859-2", POLISH),
        ("iso-8859-5", "Поезд отправляется утром с главного вокзала."),
        ("iso-8859-7", "Η Άννα φεύγει το πρωί από τον σταθμό. Άρα θα αργήσει."),
        ("shift-jis", "今日は晴れです。明日は雨です。"),
        ("utf-16-le", "There is no byte order mark here."),
        ("utf-8", ENGLISH + "Café"),
        ("utf-8", "\x1b[31mA log in colour\x1b[0m\x1a"),
        *(
            ("windows-1252", text)
            for text in (
                *("It’s late.", "Die Tür ist groß.", "Hääyö", "Él está aquí.", "• one\r\n• two\r\n"),
                *("Er sagte: „Das Haus ist sehr groß“", CUE.format("It’s a café."), ENGLISH + "It costs £5."),
            )
        ),
    ],
    ids=lambda value: value[-24:],
)
async def test_text_gets_its_own_letters(encoding, text):
    assert await decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("It’s a café.\r\n".encode() + "It’s ours.".encode("windows-1252"), "UTF-8, but line 2"),
        ("Привет, мир".encode()[:-1], "UTF-8, but line 1"),
        (b"\xef\xbb\xbfOne\nTwo\nA caf\xe9", "UTF-8, but line 3"),
        ("One\nTwo".encode("utf-16")[:-1], "UTF-16, but line 2"),
        ((POLISH + "\n").encode() * 5000 + b"\xe9 ", "UTF-8, but line 5001"),
        (f"The café is open. {ENGLISH}".encode() + b"It\x92s late. We\x92re off.", "cannot be told"),
        ("Il va à Paris.".encode("windows-1252"), "cannot be told"),
        ("Die Tür ist groß, und das Fenster öffnet sich spät.".encode("cp850"), "cannot be told"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_damaged_or_unsure_text_is_refused_and_not_garbled(data, cause):
    with pytest.raises(EncodingError, match=f"{cause}.*encoding= or --encoding"):
        await decode_text(data)


async def test_a_named_encoding_overrides_detection():
    data = "Nous voici au café.".encode("windows-1252")
    output = await translate_file(
        FunctionModel(source="fr"), data, "a.txt", "de", encoding="latin-1", on_warning=str
    )
    assert output.decode() == "suoN iciov ua éfac."
    assert await decode_text("\ufeffHi".encode("utf-16-be"), "utf-16-be") == "Hi"
    with pytest.raises(EncodingError, match="UTF-8, but line 1"):
        await decode_text(data, "utf-8")


@pytest.mark.parametrize("name", ["klingon", "", "base64", "rot13", "unicode_escape", 1252])
async def test_a_name_that_is_no_encoding_is_refused(name):
    with pytest.raises(OptionError, match="no encoding"):
        await decode_text(b"Words", name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
async def test_an_empty_file_with_a_byte_order_mark_gives_an_empty_result(encoding):
    assert await through(backwards, "a.srt", "".encode(encoding)) == b""
