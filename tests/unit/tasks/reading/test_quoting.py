import random

import pytest

from inkhorn import OptionError, summarize
from inkhorn.tasks.reading.context import Context
from inkhorn.tasks.reading.outline import read_outline
from inkhorn.tasks.reading.quoting import headline, key_sentences

MINUTES = """# Product steering meeting, 8 December

Present: Priya Raman (chair), Tom Becker, Lena Fischer, Omar Haddad.

## 1. Minutes of the last meeting

The minutes of 24 November were approved without changes.

## 2. Release date

Tom proposed releasing version 4.0 on 15 January as planned. Lena said that the payment tests are still
failing and that two security findings remain open. Omar agreed with Lena. After discussion, Tom's proposal
was rejected. The release is postponed to 12 February.

## 3. Budget

Omar asked for 40,000 euros for two contractors. Priya said that the budget cannot cover both.
One contractor was approved, at 22,000 euros.

## 4. Office move

The move to the third floor takes place on 19 December. Staff should pack their desks by Thursday.
Crates will be delivered on Monday, and the old furniture goes to a school.
"""
WORDS = [
    "harbour",
    "boats",
    "storm",
    "council",
    "quay",
    "fishing",
    "repairs",
    "crane",
    "winter",
    "budget",
    "ferry",
    "pilots",
]


def filler(generator, sentences):
    return " ".join(
        f"The {' '.join(generator.choices(WORDS, k=generator.randrange(4, 25)))}." for _ in range(sentences)
    )


async def test_minutes_give_their_decisions_with_what_was_proposed():
    chunks = []
    summary = await summarize(None, MINUTES, name="minutes.md", on_token=chunks.append)
    assert summary.splitlines()[:4] == [
        "Tom proposed releasing version 4.0 on 15 January as planned.",
        "After discussion, Tom's proposal was rejected.",
        "The release is postponed to 12 February.",
        "One contractor was approved, at 22,000 euros.",
    ]
    assert "".join(chunk.text for chunk in chunks) == summary
    assert chunks[-1].finish_reason == "end"
    assert await summarize(None, MINUTES) == summary  # pasted


async def test_a_report_gives_its_conclusion():
    generator = random.Random(1)
    sections = [f"Part {number}\n\n{filler(generator, 25)}" for number in range(6)]
    ending = "We recommend closing the northern depot by June."
    assert ending in await summarize(
        None, "\n\n".join([*sections, f"Outlook\n\n{filler(generator, 3)} {ending}"])
    )


@pytest.mark.parametrize(
    ("text", "index", "needed"),
    [
        (
            "Rivals gained. Norvane said that sales fell. It expects a loss. The company will shrink.",
            3,
            [1, 2, 3],
        ),
        ("Travel fund\n\nNobody had the figures.\n\nDeferred to the next meeting.", 2, [0, 2]),
        ("The terms are these.\n\n1.1 Contributor\n\nmeans each person who adds to the work.", 2, [1, 2]),
        ("Norvane lost sales. Last year, it made a profit.", 1, [0, 1]),
        ("We spoke to Zhao. Zhao said that she might buy.", 1, [1]),
        ("The hall was full. It was agreed that fees will rise.", 1, [1]),
        ('Zhao was blunt. "We let people down," she said.', 1, [0, 1]),
        ("Everybody needs eight hours. This is not true. Most need seven.", 0, [0, 1]),
        ("Many people believe that wine helps. Alcohol breaks up the night.", 0, [0, 1]),
        ("The tenant must not:\n\n- smoke indoors;\n- keep pets.", 2, [0, 1, 2]),
        (
            "Die Firma Norvane meldete am Montag weniger Umsatz. Sie erwartet für das Jahr einen Verlust.",
            1,
            [0, 1],
        ),
        (
            "Las ventas de Norvane cayeron durante el último año. Prevé una pérdida de 340 millones.",
            1,
            [0, 1],
        ),
        ("诺文公司的销售额下降了百分之七。它预计今年将出现亏损。", 1, [0, 1]),
        ("Repairs are free. This does not apply to glass.", 0, [0, 1]),
        ("Die Reparatur ist für Sie kostenlos. Das gilt nicht für Schäden am Glas.", 0, [0, 1]),
        ("We hoped for growth. It did not happen.", 0, [0, 1]),
        ("Police made their case. Zhao took bribes, they said.", 1, [0, 1]),
        ("You said that we owe £90. We checked. We cannot repay you.", 0, [0, 1, 2]),
        ("Ann moved that fees rise. Bo spoke against. The motion fell.", 0, [0, 2]),
        ("Ann suggested a ban. Bo spoke against. This was withdrawn.", 2, [0, 2]),
        ("Der Beitrag steigt im Juli um fünf Euro. Einstimmig angenommen.", 1, [0, 1]),
        ("Terms\n\nExclusions\n\nFlood\n\nWar\n\nTheft\n\nClaims\n\nWrite to us.", 3, [1, 3]),
        ("You must not:\n\n- Smoke. Vapes count too.\n- Keep pets.", 3, [0, 1, 3]),
        ("Help\n\nIs parking free?\n\nOnly on Sundays.", 2, [1, 2]),
        ("Sales\n\nOutlook for 2031\n\nPrices rise.\n\nOutlook for 2032\n\nPrices fall.", 4, [3, 4]),
        ("Ann: Hello there.\n\nBo: Well. Prices will fall.\n\n" * 3, 2, [1, 2]),
        ("We meet at two.\n\nSent: 3 May\nTo: Bo\n\nHello. We meet at noon.", 4, [1, 4]),
        ("Item    Cost    Due\nRent    950    May\nGas    40    June", 2, [0, 2]),
    ],
)
async def test_a_sentence_comes_with_those_that_it_leans_on(text, index, needed):
    assert Context(await read_outline(text)).around(index, 5) == needed


async def test_a_mail_gives_its_newest_message_without_the_small_print():
    newest = "The launch moves to Friday, because the hall is taken."
    footer = "This e-mail is confidential. If you received this e-mail in error, delete this e-mail."
    earlier = "From: Ann\nSent: 3 May\n\nThe launch is on Monday in the hall. The hall holds the guests."
    mail = "\n\n".join(["Hi Ann,", newest, footer, earlier, footer])
    assert await summarize(None, mail, length="short") == newest


async def test_a_summary_is_whole_sentences_in_order_and_within_its_share():
    generator = random.Random(4)
    for _ in range(6):
        paragraphs = [filler(generator, generator.randrange(1, 9)) for _ in range(generator.randrange(8, 25))]
        outline = await read_outline(text := "\n\n".join(paragraphs))
        short, medium, long = (key_sentences(outline, length) for length in ("short", "medium", "long"))
        assert 0 < len(short) <= len(medium) <= len(long)
        assert sum(each.words for each in medium) <= 0.3 * len(text.split())
        assert [each.index for each in long] == sorted({each.index for each in long})
        assert all(each.text in text and each.text.endswith(".") for each in long)
        assert len(key_sentences(outline, most=2)) == 2


@pytest.mark.parametrize("text", ["", " \n", "42", "Good morning.", "Milk"])
async def test_what_cannot_be_shortened_comes_back_as_it_is(text):
    assert await summarize(None, text) == text.strip()


async def test_a_headline_is_the_title_or_a_whole_sentence():
    assert headline(await read_outline(MINUTES), 12) == "Product steering meeting, 8 December"
    assert (
        headline(await read_outline("The quay reopens today. It was shut."), 2) == "The quay reopens today."
    )


@pytest.mark.parametrize("given", [{"length": "tiny"}, {"length": 3}, {"style": "brief"}, {"lenght": "long"}])
async def test_an_unknown_choice_is_refused(given):
    with pytest.raises(OptionError):
        await summarize(None, "Good morning.", **given)
