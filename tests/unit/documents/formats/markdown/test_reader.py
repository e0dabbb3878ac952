import html
import random
import re

import pytest
from markdown_it import MarkdownIt

from inkhorn.documents.formats.table import read_document
from inkhorn.documents.text.placement import carry_marks
from inkhorn.errors import DocumentError
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from tests.support.sample_files import MARKDOWN
from tests.support.translating import (
    FunctionModel,
    backwards,
    markdown_shape,
    markdown_structure,
    through,
    wordy,
)


async def test_markdown_changes_only_in_its_prose():
    output = await through(backwards, "a.md", MARKDOWN)
    assert markdown_shape(output) == markdown_shape(MARKDOWN)
    assert output.startswith("---\ntitle: Keep this\n---\n# kciuQ *trats* {#start}\n")
    for part in (
        'nuR `make all` dna daer [eht trohs ediug](https://example.org/a_b "Its title")',
        "[launam][manual],\nhcihw si **hcum regnol**.[^1] moT &amp; Anna etorw <kbd>Ctrl C</kbd>",
        "> - [x] A detouq ksat taht\n>   snur",
        "| tfeL edis | thgiR \\| edis |\n|---|---|\n| emas | emas |",
        "[^1]: A llams eton.",
    ):
        assert part in output


@pytest.mark.parametrize("answer", ["1. Mai *ist* [da](x)", "- eins <b> | zwei", "# eins `zwei` &amp;"])
async def test_what_a_model_writes_stays_text(answer):
    parser = MarkdownIt("commonmark")
    [_, inline, _] = parser.parse(await through(lambda _: answer, "a.md", "The first of May"))
    assert [(token.type, token.content) for token in inline.children] == [("text", answer)]


async def test_markdown_keeps_its_structure_whatever_the_translation():
    chance = random.Random(4)
    words = ["plain", "longer words", "end.", "(aside)", "said,", "`code`", "\n", "Núñez", "12", "snake_case"]
    spans = ["{}", "{}", "*{}*", "**{}**", "_{}_", "~~{}~~", "[{}](u)", "[**{}**](u)", "<b>{}</b>"]

    def scramble(sentence):
        parts = [part for part in wordy(sentence).split() if "X" in part or chance.random() > 0.2]
        parts += chance.choices(["und", "1.", "-", "l'eau", "„so“"], k=2)
        return " ".join(chance.sample(parts, len(parts)))

    for _ in range(300):
        pieces = [chance.choice(spans).format(f"some {chance.choice(words)} text") for _ in range(4)]
        source = chance.choice(["", "> ", "- "]) + " ".join(pieces)
        output = await through(scramble, "a.md", source)
        assert markdown_structure(output) == markdown_structure(source), (source, output)


async def test_a_reference_link_with_a_space_keeps_its_label():
    output = await through(backwards, "a.md", "See [the page] [ref] now.\n\n[ref]: /a\n")
    assert output == "eeS [eht egap] [ref] won.\n\n[ref]: /a\n"


@pytest.mark.parametrize(
    ("source", "asked"),
    [
        ("[^1]: First note\n[^2]: Second note\n    goes on.\n", ["First note", "Second note goes on."]),
        ("Apple pie\n: A sweet\n: Another thing\n", ["Apple pie", "A sweet", "Another thing"]),
        ('!!! note inline "Some title"\n    Body here.\n', ["Some title", "Body here."]),
        (
            '???+ tip\n    Body here.\n\n=== "First tab"\n    Tab here.\n',
            ["Body here.", "First tab", "Tab here."],
        ),
        (
            ":::note Some title\nFirst part\n:::\n::: tip\nLast part\n:::\n",
            ["Some title", "First part", "Last part"],
        ),
        (
            "!!! tip\n    ```\n    some\n\n    code\n    ```\n\n    Body here.\n\n        more code\n",
            ["Body here."],
        ),
        (
            "- !!! tip\n\n      Body here.\n- Next item\n\nThe end.\n\n    some code\n",
            ["Body here.", "Next item", "The end."],
        ),
        ("[^a]: Likewise.\n\n    More here.\n\n[^b]: https://example.org\n", ["Likewise.", "More here."]),
        ("> [!faq]- Some title\n> Body here.\n", ["Some title", "Body here."]),
        ("[TOC]\n\n*[CSS]: Style sheets\n*[JS]: Scripts\n", ["Style sheets", "Scripts"]),
        ("{% if a %}\nFirst part\n{% else %}\nLast part\n{: .wide }\n", ["First part", "Last part"]),
        ("**Date:** Next week\n**Place**: Big room\n", ["Date: Next week", "Place: Big room"]),
        ("$$a$$ means some value.\n\n$$\nfirst\n\n", ["X1 means some value."]),
        ("## 1. First steps\n", ["First steps"]),
        (
            "Drink H<sub>2</sub>O daily<sup>3</sup> here.<sup>4</sup> Good.\n",
            ["Drink X1 daily here.", "Good."],
        ),
    ],
)
async def test_markdown_extensions_keep_their_markers_and_their_lines(source, asked):
    def shout(sentence):
        return re.sub("[a-z]+", lambda letters: letters[0][::-1].upper(), sentence)

    def skeleton(text):
        return re.sub("[A-Za-z]+", "", text)

    job = await IncrementalTranslator(FunctionModel()).prepare_file(source.encode(), "a.md")
    assert [segment.masked.text for segment in job.segments] == asked
    assert skeleton(await through(shout, "a.md", source)) == skeleton(source)


async def test_what_a_model_writes_stays_text_whatever_the_source_has():
    chance, parser = random.Random(2), MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pieces = [
        "<script>",
        "<div",
        "[a](b)",
        "![a](b)",
        "[a]:",
        "*a*",
        "_a_",
        "`a`",
        "~~a~~",
        "&amp;",
        "|",
        "\\",
    ]
    pieces += ["#", ">", "-", "1.", "---", "===", "```", "~~~", "<", "*", "[", "]", "-|-", "wort", "<!--"]
    source = "If a < b > c & d * e _ f ] [ g ~ h ` i # j"
    for _ in range(150):
        answer = " ".join(["Wort", *chance.choices(pieces, k=7)][chance.randrange(2) :])
        form = chance.choice(["{}", "{} | k\nl m n o p q", "# {}", "- {}", "| {} |\n|---|"])
        document = await read_document(form.format(source).encode(), "a.md")
        [passage] = document.passages
        output = document.write([carry_marks(passage, answer)], "de").decode()
        expected = parser.render(form.format("@").replace(" | k\nl m n o p q", ""))
        assert parser.render(output).split() == expected.replace("@", html.escape(answer)).split(), output


async def test_harmless_special_characters_of_the_source_get_no_backslash():
    source = "If a < b [sic] & more, see https://example.org/a_b?c&d for $5."
    assert await through(backwards, "a.md", source) == (
        "fI a < b [cis] & erom, ees https://example.org/a_b?c&d rof $5."
    )


async def test_an_entity_hides_no_word():
    assert await through(backwards, "a.md", "&quot;We aren&#39;t") == "\"eW nera't"


@pytest.mark.parametrize("prose", ["Some words here.", "Note: some words\nand more words.", "# Some words"])
async def test_prose_between_two_rules_is_no_front_matter(prose):
    assert await through(backwards, "a.md", f"---\n{prose}\n---\n") == f"---\n{backwards(prose)}\n---\n"


async def test_prose_that_stays_untranslated_is_named_with_its_line():
    source = """\
---
title: Welcome
layout: post
blurb: >
  Some more words here.
---
<p align="center"><img src="a.png"><!-- a comment --></p>

<details><summary>Read more</summary>

![a.png](a.png) and ![](b.png) and
![A red house](c.png) and
[this](d "A long story") and
<img src="e.png" alt="A tree">
"""
    assert list((await read_document(source.encode(), "a.md")).omissions) == [
        (2, "the front matter's title."),
        (4, "the front matter's blurb."),
        (9, "the text of an HTML block."),
        (12, "an image's description."),
        (13, "a link's or an image's title."),
        (14, "the text inside an HTML tag."),
    ]


async def test_tables_that_a_few_bytes_blow_up_are_refused():
    table = "|1" * 256 + "|\n" + "|-" * 256 + "|\n" + "1\n" * 255 + "\n"
    with pytest.raises(DocumentError, match="lack over 5,000 cells"):
        await read_document(table.encode() * 100, "a.md")


@pytest.mark.parametrize("line", ["- - - - a\n", "|a|b|c|\n"])
async def test_too_many_items_or_cells_are_refused(line):
    with pytest.raises(DocumentError, match="table bars, and the limit is 300,000"):
        await read_document(line.encode() * 80_000, "a.md")


@pytest.mark.parametrize(
    "syntax",
    [
        "\\newpage",
        "C:\\Users\\anna\\notes.txt",
        "\\ref{big house} \\(speed = way / time\\) \\[ \\sum big \\]",
        "++ctrl+alt+del++ ^block-id",
        "(first-steps)=",
        "{% highlight python %}\ndef main():\n\n    return value\nprint it\n{% endhighlight %}",
        "{{< highlight go >}}\nreturn value\n{{< /highlight >}}",
        "::: shop.basket\n    options:\n      heading: false",
    ],
)
async def test_the_syntax_of_other_dialects_is_kept(syntax):
    output = await through(backwards, "a.md", f"See \\[this\\].\n\n{syntax}\n\nGood day.\n")
    assert output == f"eeS \\[siht\\].\n\n{syntax}\n\ndooG yad.\n"


async def test_a_grid_table_is_kept_and_named():
    table = "+------+------+\n| Name | Size |\n+======+======+\n| Door | Big  |\n+------+------+\n"
    assert await through(backwards, "a.md", f"{table}\nGood day.") == f"{table}\ndooG yad."
    [omission] = (await read_document(f"Good day.\n\n{table}".encode(), "a.md")).omissions
    assert omission.line == 3


async def test_file_patterns_stay_and_make_no_emphasis():
    assert await through(backwards, "a.md", "Open *.png or *.jpg.") == "nepO *.png ro *.jpg."
    output = await through(lambda _: "Nimm (X1) oder (X2).", "a.md", "Open *.png or *.jpg.")
    assert output == "Nimm (\\*.png) oder (\\*.jpg)."
