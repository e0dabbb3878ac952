import pytest

from inkhorn import Translator
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from tests.support.translating import FunctionModel, markdown_shape, paragraph, part_of, run, word_file

LONG = "These words come first, " * 6 + "and those words follow them."
CUE = "1\n00:00:01,000 --> 00:00:02,000\n"


async def through(name, content, memory):
    data = content.encode() if isinstance(content, str) else content
    return await Translator(FunctionModel()).translate_file(data, name, "de", memory=memory, on_warning=id)


@pytest.mark.parametrize(
    ("name", "text", "memory", "expected"),
    [
        ("a.txt", "Sign out\n\nSign out now", {"Sign out": "Abmelden"}, "Abmelden\n\nngiS tuo won"),
        (
            "a.txt",
            "It’s a very\nold  house.",
            {" It's a very old\thouse.\n": "Ein\naltes Haus."},
            "Ein altes\nHaus.",
        ),
        ("a.txt", "Hello, {name}!", {"Hello, {name}!": "{name}, hallo!"}, "{name}, hallo!"),
        ("a.txt", "A *big* one.", {"A big one.": "Ein *großes* Stück."}, "Ein *großes* Stück."),
        ("a.txt", f"Go. {LONG} Go.", {LONG: "Kurz."}, "oG. Kurz. oG."),
        ("a.txt", "Go on. Sit down. Go on.", {"Go on. Sit down.": "Setz dich."}, "Setz dich. oG no."),
        ("a.md", "**→ Go on**", {"→ Go on": "→ Weiter"}, "**→ Weiter**"),
        ("a.srt", f"{CUE}BILL: Go on.\n", {"BILL: Go on.": "BILL: Weiter."}, f"{CUE}BILL: Weiter.\n"),
        ("a.srt", f"{CUE}BILL: Go on.\n", {"Go on.": "Weiter."}, f"{CUE}BILL: Weiter.\n"),
        ("a.txt", "Núñez", {"Núñez": "Nunez"}, "Nunez"),
        (
            "a.md",
            "Run `make` or `test`.",
            {"Run make or test.": "Nimm test oder make."},
            "Nimm `test` oder `make`.",
        ),
        (
            "a.md",
            "See [Anna](a.md) now.",
            {"See Anna now.": "Frag nun Anna danach."},
            "Frag nun [Anna](a.md) danach.",
        ),
        ("a.md", "Go [up](a.md) now.", {"Go [up](a.md) now.": "Nun [hoch](a.md)."}, "Nun [hoch](a.md)."),
        ("a.md", "We ![](a.png) go.", {"We go.": "Wir gehen."}, "Wir ![](a.png) gehen."),
        ("a.srt", f"{CUE}Go on.\n", {"Go on.": "a\n\n<i>b --> c"}, f"{CUE}a &lt;i>b → c\n"),
    ],
)
async def test_a_correction_wins_over_the_model(name, text, memory, expected):
    result = await through(name, text, memory)
    assert (result.data.decode(), {each.level for each in result.segments}) == (expected, {"ok"})


async def test_a_correction_stays_text():
    memory = {"Go on.": "# 1. <b>*a*</b> [b](c) & `d`"}
    assert markdown_shape((await through("a.md", "Go on.", memory)).data.decode()) == markdown_shape("Go on.")
    word = await through("a.docx", word_file(paragraph(run("Go on."))), memory)
    assert "&lt;b&gt;*a*&lt;/b&gt; [b](c) &amp; `d`" in part_of(word.data)


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [("Run `make` now.", "Run make now.", "Nun `make` los."), ("Go, {name}.", "Go, {name}.", "Nun los.")],
)
async def test_a_correction_that_loses_code_or_a_placeholder_is_doubtful(text, source, expected):
    result = await through("a.md", text, {source: "Nun los."})
    assert (result.data.decode(), result.segments[0].level) == (expected, "doubtful")


async def test_a_sentence_is_corrected_in_place_wherever_it_stands():
    model = FunctionModel(lambda _: "")
    translator = IncrementalTranslator(model)
    bitext = await translator.prepare_file(b"# Go on\n\nSit down\n\nGo on\n", "a.md")
    await translator.run(bitext, "de", on_warning=id)
    changed = await translator.correct(bitext, 2, "Weiter")
    assert [(each.index, each.level, each.warning) for each in changed] == [(0, "ok", None), (2, "ok", None)]
    await translator.run(bitext, "de", on_warning=id)
    assert bitext.data() == b"# Weiter\n\nSit down\n\nWeiter\n"
