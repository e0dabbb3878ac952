import pytest

from inkhorn.documents.formats.table import read_document
from tests.support.translating import backwards, through


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>Good morning.</p>", "<p>dooG gninrom.</p>"),
        ("<p>We go.</p><p>So be it</p>", "<p>eW og.</p><p>oS eb ti</p>"),
        ("Good<br>morning", "dooG<br>gninrom"),
        ("{icon}Open the door{end}", "{icon}nepO eht rood{end}"),
        ("He said &quot;It is&nbsp;late&quot;", "eH dias &quot;tI si&nbsp;etal&quot;"),
        ("Open→close, or «go on»", "nepO→esolc, ro «og no»"),
        ("The {n}th caf&eacute; of Núñez has CO₂", "ehT {n}th caf&eacute; fo Núñez sah CO₂"),
    ],
)
async def test_a_word_that_touches_hidden_text_is_translated_but_a_part_of_a_word_is_not(source, expected):
    assert await through(backwards, "a.txt", source) == expected


async def test_prose_that_is_taken_for_a_placeholder_or_a_tag_is_named():
    named = ["Say {a long remark} now.", "Write to <the new head> soon.", '{"title": "Good morning"}']
    others = [
        "Hello {first name}.",
        '<a title="a b c">Go</a>',
        "{% if a is b %}",
        "{{ a or b }}",
        "`{a}` b c d",
    ]
    document = await read_document("\n\n".join(named + others).encode(), "a.txt")
    assert [each.line for each in document.omissions] == [1, 3, 5]
