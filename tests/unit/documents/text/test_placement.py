import random
import re
from collections import Counter

import numpy as np
import pytest

from inkhorn.documents.formats.table import read_document
from inkhorn.documents.text.alignment import Alignment, word_spans
from inkhorn.documents.text.passage import Mark, Passage
from inkhorn.documents.text.placement import carry_marks
from inkhorn.documents.text.segmenting import join_pieces, split_passage
from tests.support.translating import markdown_structure, paragraph, part_of, run, through, word_file


async def carried(source, glossed, name="a.md"):
    """In `glossed`, a word such as "rote=red" or "Mietvertrag=rental+lease" says which words it renders."""
    document = await read_document(source.encode() if isinstance(source, str) else source, name)
    before, sentence, after = split_passage(document.passages[0], "en", lambda _: True)
    text = re.sub(r"=[\w+]+", "", glossed)
    ours, theirs = word_spans(sentence.text), word_spans(text)
    shares = np.zeros((len(theirs), len(ours)))
    for row, (_, gloss) in zip(shares, re.findall(r"(\w+|\S)(?:=([\w+]+))?", glossed), strict=True):
        row[:] = [(sentence.text[a:b] in gloss.split("+")) / (1 + gloss.count("+")) for a, b in ours]
    translation = carry_marks(sentence, text, Alignment(ours, theirs, shares))
    output = translation and document.write([join_pieces([before, translation, after])], "de")
    return output.decode() if output and isinstance(source, str) else output


CASES = {
    "an adjective that follows": (
        "The **red** car.",
        "La=The voiture=car rouge=red.",
        "La voiture **rouge**.",
    ),
    "ranges that change places": (
        "Pay [the rent](r) on <b>Monday</b> please.",
        "Bitte=please am=on Montag=Monday die=the Miete=rent zahlen=Pay.",
        "Bitte am <b>Montag</b> [die Miete](r) zahlen.",
    ),
    "nested ranges": (
        "See [the *new* **red** car](c) now.",
        "Voir=See la=the voiture=car rouge=red neuve=new maintenant=now.",
        "Voir [la voiture **rouge** *neuve*](c) maintenant.",
    ),
    "the first word": (
        "**Red** cars sell.",
        "Les voitures=cars rouges=Red partent=sell.",
        "Les voitures **rouges** partent.",
    ),
    "the last word": ("A fast **car**", "Une=A voiture=car rapide=fast", "Une **voiture** rapide"),
    "the whole sentence": ("**A fast car**", "Eh bien, voiture=car", "**Eh bien, voiture**"),
    "a compound": (
        "The *rental* lease ends.",
        "Der=The Mietvertrag=rental+lease endet=ends.",
        "Der *Mietvertrag* endet.",
    ),
    "an elided article": ("Drink the *water* now.", "Buvez=Drink l=the'eau=water.", "Buvez l'*eau*."),
    "words that are split apart": (
        "Please *turn right off* the big light.",
        "Schalten=turn sofort=right das=the große=big Licht=light aus=off.",
        "*Schalten sofort* das große Licht aus.",
    ),
    "a word between its own": (
        "My *credit card* works.",
        "Ma=My carte=card de crédit=credit marche=works.",
        "Ma *carte de crédit* marche.",
    ),
    "a footnote": (
        "The red[^1] car sells.",
        "La=The voiture=car rouge=red part=sells.",
        "La voiture rouge[^1] part.",
    ),
}


@pytest.mark.parametrize(("source", "glossed", "expected"), CASES.values(), ids=CASES)
async def test_marks_go_to_the_words_that_render_theirs(source, glossed, expected):
    assert await carried(source, glossed) == expected


async def test_two_links_on_one_compound_keep_a_word_each_or_there_is_no_result():
    source = "The [rental](a) [lease](b) ends."
    output = await carried(source, "Der=The Mietvertrag=rental+lease endet=ends.")
    assert sorted(re.findall(r"\[\w+\]\((.)\)", output)) == ["a", "b"]
    assert await carried(source, "Mietvertragsende=rental+lease+ends.") is None


async def test_a_link_and_a_bold_run_change_places_in_word():
    link = f'<w:hyperlink r:id="hyperlink">{run("the rent")}</w:hyperlink>'
    source = word_file(paragraph(run("Pay "), link, run(" on "), run("Monday", "<w:b/>"), run(" please.")))
    output = await carried(
        source, "Bitte=please am=on Montag=Monday die=the Miete=rent zahlen=Pay.", "a.docx"
    )
    link = link.replace("the rent", "die Miete")
    expected = paragraph(run("Bitte am "), run("Montag", "<w:b/>"), run(" "), link, run(" zahlen."))
    assert expected in part_of(output)


async def test_a_cue_ends_where_its_words_end_and_keeps_its_own_line_break():
    cues = "00:00:01,000 --> 00:00:02,000\n{}\n\n00:00:02,000 --> 00:00:03,000\n{}\n"
    source = cues.format("If it\nrains", "we will simply stay here.")
    glossed = "Falls=If es=it heute=rains regnet=rains bleiben=stay wir=we hier=here."
    assert await carried(source, glossed, "a.srt") == cues.format(
        "Falls es\nheute regnet", "bleiben wir hier."
    )


def test_a_script_without_spaces_takes_marks_between_its_characters():
    sentence = Passage("Nice tea here", (Mark(5, "open", "["), Mark(8, "close", "](t)")))
    alignment = Alignment(word_spans(sentence.text), word_spans("好茶呢"), np.eye(3))
    assert carry_marks(sentence, "好茶呢", alignment).markup() == "好[茶](t)呢"


async def test_whatever_the_alignment_no_mark_is_lost_and_the_structure_stays():
    chance = random.Random(0)

    def words(forms=("**{}**", "_{}_", "[{}](u)", "<u>{}</u>", "~~{}~~")):
        return " ".join(
            chance.choice(forms).format(words(forms=()))
            if forms and chance.random() < 0.4
            else chance.choice(["river", "stone", "we", "walk"])
            for _ in range(chance.randint(1, 4))
        )

    for _ in range(60):
        source = f"So {words()}\n{words()}."
        glosses = (f"wort={chance.choice(['river', 'stone', 'we', 'walk', 'So'])}" for _ in range(14))
        output = await carried(source, " ".join(glosses) + ".")
        assert markdown_structure(output) == markdown_structure(source), (source, output)
        assert Counter(re.sub("[a-zS ]", "", output)) == Counter(re.sub("[a-zS ]", "", source))


async def test_without_attention_names_are_followed_and_the_rest_is_in_proportion():
    answers = {
        "Tests for TLS compliance": "Tests für die Einhaltung von TLS",
        "Use TLS now": "TLS jetzt nutzen",
        "We read the book today.": "Wir lesen das Buch heute.",
    }
    source = "Tests for [TLS](t) compliance\n\nUse [TLS](t) now\n\nWe read *the book* today."
    assert await through(answers.get, "a.md", source) == (
        "Tests für die Einhaltung von [TLS](t)\n\n[TLS](t) jetzt nutzen\n\nWir lesen *das Buch* heute."
    )


async def test_captions_that_mark_each_word_keep_all_tags_with_fewer_words():
    cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
    source = cue + "thank<00:01.200><c> you</c><00:01.400><c> very</c><00:01.600><c> much</c>"
    output = await through(lambda _: "vielen Dank", "a.vtt", source)
    assert re.findall("<[^>]*>", output) == re.findall("<[^>]*>", source)
    assert re.sub("<[^>]*>", "", output) == cue + "vielen Dank"


async def test_two_breaks_in_a_row_take_no_letter_along():
    cue = "00:00:01,000 --> 00:00:02,000\n"
    output = await through(lambda _: "Guten Abend", "a.srt", cue + r"Good\N\Nevening")
    assert output == cue + r"Guten\N\NAbend"
