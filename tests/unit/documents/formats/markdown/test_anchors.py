import pytest

from tests.support.translating import backwards, through

HEADINGS = "# Set `up` now!\n\n## Notes\n\nNotes\n---\n\n## Help {#help}\n\n"


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("See [it](#set-up-now).", "eeS [ti](#tes-up-won)."),
        ("[1](#Notes) [2](#notes-1 'A')", "[1](#seton) [2](#seton-1 'A')"),
        ("[1]: #notes", "[1]: #seton"),
        ('<a href="#notes">1</a>', '<a href="#seton">1</a>'),
        ("[1](#help) [2](b.md#notes) `[3](#notes)`\n\n```\n[4](#notes)\n```", None),
    ],
)
async def test_links_to_a_heading_still_arrive(name, link, expected):
    output = await through(backwards, name, HEADINGS + link)
    assert output.partition("{#help}\n\n")[2] == (expected or link)
