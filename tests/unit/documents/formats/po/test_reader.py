import gettext
import io
import shutil
import subprocess
from dataclasses import replace

import pytest

from inkhorn.documents.formats.po.entries import quote, read_entries
from inkhorn.documents.formats.po.messages import Message, keeps_order
from inkhorn.documents.formats.table import open_file
from inkhorn.errors import DocumentError
from tests.support.reading_files import translated, writing_markup
from tests.support.translating import backwards, through

TEMPLATE = r"""# A title
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. Shown at start
#: main.c:3
#| msgid "Old"
msgctxt "menu"
msgid "Wake &as"
msgstr ""

#, c-format
msgid "Last file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, python-format
msgid ""
"\n"
"Say \"hello\" to %(name)s, 100%% "
"sure.\n"
msgstr ""

#, python-brace-format
msgid "Only {count:d} seats are left."
msgstr ""

#, fuzzy
#~ msgid "Gone"
#~ msgstr ""
"""


def _catalogue(*messages, header="Language: de\n"):
    entries = (
        f"msgid {quote(text, chr(10))}\nmsgstr {quote(done, chr(10))}\n"
        for text, done in [("", header), *messages]
    )
    return "\n".join(entries)


def _translations(catalogue):
    return [[each.text for each in entry.translations] for entry in read_entries(catalogue)[1:]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_empty_messages_are_filled_and_marked_and_all_else_is_copied(line_end):
    expected = (
        TEMPLATE.replace("Language: ", "Language: de")
        .replace("CHARSET", "UTF-8")
        .replace("INTEGER; plural=EXPRESSION", "2; plural=(n != 1)")
        .replace("#| ", "#, fuzzy\n#| ")
        .replace("#, c-", "#, fuzzy, c-")
        .replace("#, python", "#, fuzzy, python")
        .replace('as"\nmsgstr ""', 'as"\nmsgstr "ek&aW sa"')
        .replace('[0] ""\nmsgstr[1] ""', '[0] "tsaL elif"\nmsgstr[1] "%d selif"')
        .replace(
            'sure.\\n"\nmsgstr ""',
            'sure.\\n"\nmsgstr ""\n"\\n"\n"yaS \\"olleh\\" ot %(name)s, 100%% erus.\\n"',
        )
        .replace('left."\nmsgstr ""', 'left."\nmsgstr "ylnO {count:d} staes era tfel."')
    )
    source = TEMPLATE.replace("\n", line_end)
    assert await through(backwards, "", source) == expected.replace("\n", line_end)


@pytest.mark.parametrize(
    ("to", "forms"),
    [("ja", ["%d selif"]), ("ro", ["tsaL elif", "%d selif", "%d selif"]), ("ru", ["%d selif"] * 3)],
)
async def test_plurals_get_the_forms_of_the_target(to, forms):
    output = (await translated("a.pot", TEMPLATE.encode(), to=to)).decode()
    assert f"nplurals={len(forms)};" in output
    assert _translations(output)[1] == forms


async def test_translations_stay_and_are_not_mixed_with_another_language():
    source = _catalogue(("Yes", "Ja"), ("Good day", ""), header="Language: de_AT\n")
    output = await through(backwards, "a.po", source)
    assert _translations(output) == [["Ja"], ["dooG yad"]]
    assert "Language: de_AT" in output
    assert output.count("fuzzy") == 1
    with pytest.raises(DocumentError, match="translations into de_AT"):
        await translated("a.po", source.encode(), lambda _: pytest.fail("too late"), "fr")


async def test_a_message_with_a_kept_sentence_stays_empty():
    answers = {"Copy X1 to the folder X2 now.": "Nach X2 soll die Datei X1 nun.", "It broke down here.": ""}
    messages = [
        ("Copy %s to the folder %s now.", ""),
        ("Hello there. It broke down here.", ""),
        ("Status", ""),
    ]
    warnings = []
    output = await translated(
        "a.po",
        _catalogue(*messages).encode(),
        lambda text: answers.get(
            text, text if text == "Status" else backwards(text) if "Hello" in text else ""
        ),
        on_warning=warnings.append,
    )
    assert _translations(output.decode()) == [[""], [""], ["Status"]]
    assert len(warnings) == 2
    assert "order" in warnings[0].reason + warnings[1].reason


async def test_accelerators_are_told_from_names():
    messages = [(text, "") for text in ("_Oven", "E_xam", "Set user_name first", "Our R&D team")]
    output = await through(backwards, "a.po", _catalogue(*messages))
    assert [text for [text] in _translations(output)][:3] == ["nev_O", "ma_xE", "teS user_name tsrif"]
    assert "R&D" in _translations(output)[3][0]


async def test_the_declared_charset_is_read_and_becomes_utf8():
    source = _catalogue(("Yes", "Tak, proszę"), header="Content-Type: text/plain; charset=ISO-8859-2\n")
    output = (await translated("a.po", source.encode("iso8859-2"), to="pl")).decode()
    assert "proszę" in output
    assert "charset=UTF-8" in output


@pytest.mark.parametrize(
    "source", ['msgid "a"\nmsgstr "cut', 'msgid "a"\nmsgid "b"', '\nmsgid "a"\n', "\nWords"]
)
async def test_a_damaged_catalogue_is_refused_with_its_line(source):
    with pytest.raises(DocumentError, match="line 2"):
        await open_file(source.encode(), "a.po")


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext's msgfmt is not installed")
@pytest.mark.parametrize("seed", range(20))
async def test_gettext_accepts_the_result_whatever_a_model_writes(seed):
    answer = writing_markup(seed) if seed else str
    output = await translated("a.pot", TEMPLATE.encode(), answer, ("de", "ru", "ja", "ar")[seed % 4])
    compiled = subprocess.run(
        ["msgfmt", "--check", "--use-fuzzy", "-o-", "-"], input=output, capture_output=True
    )
    assert compiled.returncode == 0, compiled.stderr
    if not seed:
        catalogue = gettext.GNUTranslations(io.BytesIO(compiled.stdout))
        assert catalogue.pgettext("menu", "Wake &as") == "Wake &as"


@pytest.mark.parametrize(
    "code", [":name", "<0/>", "Ctrl+Shift+Del", "MMM dd, yyyy", "HH:mm:ss", "[1](guide/start)"]
)
async def test_what_a_program_reads_in_a_message_stays(code):
    output = await through(backwards, "a.po", f'msgid "Use {code} now"\nmsgstr ""\n')
    assert f'msgstr "esU {code} won"' in output


async def test_the_model_sees_a_message_without_its_links_and_emphasis():
    asked = []
    message = "Click <0>here</0> to <b>sign in</b> as %s"
    output = await through(
        lambda text: asked.append(text) or backwards(text), "a.po", f'msgid "{message}"\nmsgstr ""\n'
    )
    assert asked == ["Click here to sign in as X1"]
    assert 'msgstr "kcilC <0>ereh</0> ot <b>ngis ni</b> sa %s"' in output


@pytest.mark.parametrize("link", ["<a href='%s'>", "<a href='%(url)s'>"])
async def test_a_tag_that_holds_a_placeholder_stays_around_its_words(link):
    asked, source = [], _catalogue((f"Read {link}our terms</a> for %d days", ""))
    output = await through(lambda text: asked.append(text) or backwards(text), "a.po", source)
    assert asked == ["Read our terms for X1 days"]
    assert _translations(output) == [[f"daeR {link}ruo smret</a> rof %d syad"]]


def test_a_placeholder_in_a_tag_keeps_its_turn():
    [passage] = Message("Read <a href='%s'>our terms</a> for %d days", 1, (), ()).passages
    assert keeps_order(passage)
    assert not keeps_order(replace(passage, text=passage.text[-6:] + passage.text[:-6]))
