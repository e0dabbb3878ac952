import random
import re
from dataclasses import replace

import pytest

from inkhorn.documents.formats.table import open_file
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError
from tests.support.reading_files import omissions_in, prose_in, writing_markup
from tests.support.sample_files import MDX
from tests.support.translating import backwards, through

BLOCKS = {
    'export function Box() {\n  const a = "}"\n\n  return <p>Don\'t stop</p>\n}': [],
    "<Note kind='tip'>\n  Read *this* first.\n\n      Still prose.\n</Note>": [
        "Read this first.",
        "Still prose.",
    ],
    "<Chart\n  data={{ a: [1, 2] }}\n\n  on={() => a > b}\n/>\nIt rose.": ["It rose."],
    "We have {items.map((a) => `${a}}`)} and <Icon /> here.": [
        "We have {items.map((a) => `${a}}`)} and here."
    ],
    "{/* It's a comment\n\nof two paragraphs */}": [],
    "<ul>\n<li>One thing</li><li>Two things</li>\n</ul>": ["One thing", "Two things"],
    "<Tab>First tab</Tab>\n<Tab>Second tab</Tab>": ["First tab", "Second tab"],
    '<div translate="no">\n\nKept words\n\n</div>': [],
    "- An item with <B>bold\n  words</B> inside": ["An item with bold words inside"],
    "Prices rise.\nimport duties too, if a < b.": ["Prices rise. import duties too, if a < b."],
}


async def test_only_prose_changes():
    expected = MDX.replace("Sales in", "selaS ni").replace("They <B>rose</B> again", "yehT <B>esor</B> niaga")
    assert await through(backwards, "a.mdx", MDX) == expected


@pytest.mark.parametrize("block", BLOCKS)
async def test_prose_is_told_from_code(block):
    assert list(filter(None, await prose_in("a.mdx", block))) == BLOCKS[block]


async def test_prose_in_a_components_tag_is_named():
    omissions = await omissions_in("a.mdx", '<A id="top" />\n\n<Card title="First steps" />\n')
    assert [place for place, _ in omissions] == ["line 3"]


async def test_what_a_model_writes_stays_text():
    document = (await open_file(b"Trade is good if a < b.", "a.mdx")).document
    output = document.write([Passage("export ist {gut <3 hier")], "de")
    assert output == b"&#101;xport ist \\{gut \\<3 hier"


async def test_components_keep_their_lines_and_no_expression_gets_one_of_its_own():
    tabs = "<Tab>Red tab</Tab>\n<Tab>Big tab</Tab>"
    assert await through(backwards, "a.mdx", tabs) == "<Tab>deR bat</Tab>\n<Tab>giB bat</Tab>"
    document = (await open_file(b"Hello\ndear {name}", "a.mdx")).document
    [passage] = document.passages
    moved = replace(passage, text=f"Hallo {passage.text[-1]}")
    assert document.write([moved], "de") == b"Hallo {name}"


async def test_a_brace_that_nothing_closes_is_refused():
    with pytest.raises(DocumentError, match="nothing closes"):
        await open_file(b"Hello {name", "a.mdx")


@pytest.mark.parametrize("seed", range(20))
async def test_random_files_keep_their_code_whatever_a_model_writes(seed):
    def code(text):
        return sorted(
            re.findall(r"(?<!\\)(?:\{|<[\w/]+)|^(?:import|export) \w+ ?[({]", re.sub(r"\\\\", "", text), re.M)
        )

    source = "\n\n".join(random.Random(seed).sample(list(BLOCKS), 5))
    assert await through(str, "a.mdx", source) == source
    assert code(await through(writing_markup(seed), "a.mdx", source)) == code(source)


async def test_the_components_that_show_code_keep_it():
    code = "<InlineCode>go build</InlineCode>\n\n<CodeBlock>\nconst hello = there\n</CodeBlock>\n"
    assert await through(backwards, "a.mdx", f"Use {code}") == f"esU {code}"
