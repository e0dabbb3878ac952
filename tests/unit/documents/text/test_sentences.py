import random
import re

import pytest

from inkhorn.documents.formats.plain import read_plain
from inkhorn.documents.text import protection
from inkhorn.documents.text.protection import mask
from inkhorn.documents.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met Mr. J. R. Ward at 3 p.m. on Monday.", "They talked."],
        ["He said: “It is late.", "We should go.”", "Nobody moved."],
        ['"Why?" she asked.', "I had no answer."],
        ["Call me.", "Anna knows the way."],
        ["No.", "Take No. 5, e.g. This one."],
        ["Return the keys by 3 May.", "Pets are not allowed until 1 Dec.", "Rent is due on Jan. 5."],
        ["Ask Ken.", "Letters go to the Isle of Man.", "Gov. Brown agreed."],
        ["She moved to the U.S.", "The rest stayed."],
        ["The U.S. Senate voted 3.5 hours later."],
        ["hi there.", "how are you?", "see you soon"],
        ["Well... maybe.", "Visit https://example.org/a.B?c.", "Then run `a. B` twice."],
        ["It is known.[3]", "Others doubt it."],
        ["今日は晴れです。", "明日は雨です。"],
    ],
)
def test_sentences_are_split_where_a_reader_would(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_german_ordinals_and_abbreviations_end_no_sentence():
    sentences = ["Am 3. Mai kommt z.B. Herr Roth.", "Er bleibt."]
    assert split_sentences(" ".join(sentences), "de") == sentences


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("This sentence runs\nover two lines.", ["This sentence runs over two lines."]),
        ("This\xa0sentence\nruns on.", ["This sentence runs on."]),
        ("eggs\nfresh milk\nbrown bread", ["eggs", "fresh milk", "brown bread"]),
        ("Travel notes\nWe left early.", ["Travel notes", "We left early."]),
        (
            "Bring:\n- a coat that is\n  warm enough.\n2. a hat",
            ["Bring:", "a coat that is warm enough.", "a hat"],
        ),
        ("> you wrote that it\n> was fine.\nit is not.", ["you wrote that it was fine.", "it is not."]),
        ("Name\tPrice of it\nTea\t3", ["Name", "Price of it", "Tea", "3"]),
        ("Look:\n```\nprint this line\n```\nDone.", ["Look:", "Done."]),
        ("Look:\n~~~sh\nprint this line\n~~~\nDone.", ["Look:", "Done."]),
        ("He left.\n\n~~~\n\nShe came.\n\n~~~\n\nIt ended.", ["He left.", "She came.", "It ended."]),
        ("Setup\n~~~~~\nPlug it in.\n\nUsage\n~~~~~\n", ["Setup", "Plug it in.", "Usage"]),
        (
            "```a``` is one.\n\nRead on.\n\n```b``` is too.",
            ["```a``` is one.", "Read on.", "```b``` is too."],
        ),
        (
            "After a long day on the road we came at last to\nLondon, where we slept.\nThe End",
            ["After a long day on the road we came at last to London, where we slept.", "The End"],
        ),
        (
            "Minutes of the Annual Meeting of the Garden Club\nThe chair opened the meeting at seven.",
            [
                "Minutes of the Annual Meeting of the Garden Club",
                "The chair opened the meeting at seven.",
            ],
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_wrapped_lines_are_joined_but_lists_and_headings_are_not(text, paragraphs, line_end):
    assert read_plain(text.replace("\n", line_end)).prose().split("\n\n") == paragraphs


@pytest.mark.parametrize(
    "protected",
    [
        "https://example.org/a_(b)?c=1&d=2#e",
        "www.example.org/path",
        "anna.b+news@example.co.uk",
        "`rm -rf build`",
        "{name}",
        "{{ user.name }}",
        "${HOME}",
        "%(count)d",
        "%s",
        '<a href="x">',
        "@anna",
        "--dry-run",
        "/usr/local/bin",
        "C:\\Users\\anna",
        "notes.txt",
        "max_new_tokens",
        "close()",
        "X1",
        "Núñez",
        "Nu\u0301n\u0303ez",
        "¥1500",
        "👩‍👩‍👧",
        "-o",
        "*.png",
        "*|FNAME|*",
        "$(name)",
    ],
)
def test_protected_text_is_hidden_whole_and_restored(protected):
    masked = mask(f"Please use {protected}, thanks.", str.isascii)
    assert (masked.text, masked.hidden) == ("Please use X1, thanks.", (protected,))
    assert masked.restore("Nimm X1.") == f"Nimm {protected}."


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, i.e. 20% of it.",
        "He and/or she left at 5 p.m. -- or so.",
        "So a < b",
        "-I said so, and e-mailed it.",
        "It was loud,--about as ever.",
    ],
)
def test_ordinary_prose_is_not_hidden(text):
    assert mask(text, str.isascii).text == text


def test_capitals_are_lowered_for_the_model_and_raised_again():
    masked = mask("I AGREE WITH {name} AND I SIGN.", str.isascii)
    assert masked.text == "I agree with X1 and I sign."
    assert masked.restore("Ich stimme X1 zu.") == "ICH STIMME {name} ZU."
    assert mask('It comes "AS IS" WITHOUT ANY WARRANTY here.', str.isascii).text.endswith(
        "any warranty here."
    )
    assert mask("The EU, UN, NATO, OECD agree.", str.isascii).text == "The EU, UN, NATO, OECD agree."


def test_the_quick_look_for_protected_text_misses_none():
    chance = random.Random(6)
    pieces = [
        *'`@{}%<>&;$#/\\_.:,-()X1s "~=\U000f0000',
        "www.",
        "mailto:",
        "://",
        "ab",
        "--",
        "a" * 40,
        "200",
    ]
    for _ in range(20_000):
        text = "".join(chance.choices(pieces, k=chance.randrange(7)))
        expected = [found.span() for found in re.finditer(protection._VERBATIM, text, re.VERBOSE)]
        assert protection.protected_spans(text) == expected, text


def test_a_replacement_is_hidden_and_comes_back_as_its_value_but_not_inside_a_link():
    masked = mask("Pay the café {n} at a.org/café now.", str.isascii, {(8, 12): "Bistro", (26, 30): "Bistro"})
    assert (masked.text, masked.spans) == ("Pay the X1 at X2 now.", ((8, 16), (20, 30)))
    assert masked.restore("Zahle X1 bei X2.") == "Zahle Bistro {n} bei a.org/café."
