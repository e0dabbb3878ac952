"""PDF files: what is read, in which order, and what a page looks like afterwards."""

import re
import zlib
from dataclasses import replace
from itertools import combinations

import numpy as np
import pypdfium2 as pdfium
import pytest

from inkhorn.documents.formats.pdf.document import read_pdf
from inkhorn.documents.formats.pdf.reading import read_page
from inkhorn.documents.formats.pdf.rewriting import change_between
from inkhorn.errors import DocumentError
from inkhorn.tasks.translation.translator import Translator
from tests.support.pdf_files import PICTURE, lines, pdf_file
from tests.support.translating import FunctionModel

LEFT = (
    "The committee met on a rainy day and dis-",
    "cussed the budget for a long time, and",
    "then the members agreed to meet on",
)
RIGHT = (
    "another day, when the weather would be",
    "better and the members less tired than",
    "they were on that day in the autumn.",
)
WHOLE = " ".join(LEFT + RIGHT).replace("- ", "")


def texts(data):
    return [passage.prose() for passage in read_pdf(data).passages]


def rewrite(data, change=str.upper):
    document = read_pdf(data)
    return document.write(
        [replace(each, text=change(each.text)) for each in document.passages], "de"
    ), document


def runs(data, page=1):
    return [run for own in read_page(pdfium.PdfDocument(data)[page - 1], page).runs.values() for run in own]


def test_a_sentence_runs_on_into_the_next_column_whichever_was_drawn_first():
    page = lines(300, 700, *RIGHT) + lines(60, 700, *LEFT) + lines(60, 740, "Minutes", font="B", size=14)
    assert texts(pdf_file(page)) == ["Minutes", WHOLE]


def test_a_sentence_runs_on_past_a_footer_and_a_header_and_is_written_to_both_pages():
    data = pdf_file(
        lines(60, 200, *LEFT) + lines(60, 40, "Draft only"),
        lines(60, 800, "Minutes") + lines(60, 700, *RIGHT),
    )
    assert texts(data) == [WHOLE, "Draft only", "Minutes"]
    written, _ = rewrite(data)
    assert "COMMITTEE" in [run.text for run in runs(written, 1)]
    assert "AUTUMN." in [run.text for run in runs(written, 2)]


def test_lists_and_tables_keep_their_markers_and_numbers():
    row = "BT /F 10 Tf 60 600 Td [(Apples) -9000 (12.50)] TJ ET " + lines(60, 588, "Pears")
    data = pdf_file(lines(60, 700, "1. First point", "2. Second point") + row)
    assert read_pdf(data).prose() == "1. First point\n\n2. Second point\n\nApples\t12.50\n\nPears"
    written, _ = rewrite(data)
    assert read_pdf(written).prose() == read_pdf(data).prose().upper()


def test_an_unchanged_translation_changes_no_byte():
    data = pdf_file(lines(60, 700, *LEFT))
    assert rewrite(data, str)[0] == data


@pytest.mark.parametrize(
    ("page", "form"),
    [("{}", ""), ("q 0 1 -1 0 642 0 cm {} Q", ""), ("/X Do", "{}"), ("/X Do", "9 9 50 50 re f {}")],
    ids=["plain", "rotated", "form", "form with a drawing"],
)
def test_the_old_text_is_gone_from_the_file(page, form):
    text, rotation = lines(60, 500, "Secret words"), "/Rotate 90" * ("cm" in page)
    data = pdf_file(*[page.format(text)] * 2, form=form.format(text), page_entries=rotation)
    written, document = rewrite(data, lambda text: "Тайные λέξεις și-așa")
    assert texts(written) == ["Тайные λέξεις și-așa"] * 2
    assert not document.flaws
    streams = re.findall(rb"(?s)stream\r?\n(x.*?)endstream", written)
    everything = written + b"".join(zlib.decompressobj().decompress(each) for each in streams)
    assert b"Secret" not in everything
    assert b"Secret".hex().encode() not in everything.lower()
    assert len(written) < 30_000  # the font is a subset


def test_style_formulas_and_links_go_with_their_words():
    page = "BT /S 12 Tf 60 700 Td (Please read ) Tj 1 0 0 rg /B 12 Tf (this) Tj 0 g"
    page += " /S 12 Tf ( about ) Tj /M 12 Tf (\\245) Tj ET"
    link = "/Annots[<</Subtype/Link/Rect[117 697 140 710]/A<</S/URI/URI(https://example.org)>>>>]"
    written, _ = rewrite(pdf_file(page, page_entries=link))
    please, _, this, _, infinity = runs(written)
    assert (please.text, please.style.face, please.style.size) == ("PLEASE", ("serif", False, False), 12)
    assert (this.text, this.style.face.is_bold, this.style.color) == ("THIS", True, (255, 0, 0, 255))
    left, _, right, _ = read_page(pdfium.PdfDocument(written)[0], 1).links[0]
    assert (left, right) == pytest.approx((this.left, this.right), abs=0.1)
    assert infinity.is_formula
    assert infinity.left > this.right + 30


@pytest.mark.parametrize("times", [2, 5, 30])
def test_longer_text_takes_free_space_and_then_shrinks_without_overlap(times):
    page = (
        "50 670 220 45 re S "
        + lines(60, 700, "In the box.")
        + lines(280, 700, "Beside it.")
        + lines(60, 650, "Below it.")
    )
    written, _ = rewrite(pdf_file(page), lambda text: " ".join([text] * times))
    boxed = [run for run in runs(written) if run.text == "box."]
    assert len(boxed) == times
    assert all(run.right < 270 and -715 < run.box.top < run.box.bottom < -670 for run in boxed)
    assert (boxed[0].style.size < 10) == (times == 30)
    for one, other in combinations([run.box for run in runs(written)], 2):
        assert not one.holds(other.center, other.middle)


def test_a_centred_title_stays_centred():
    written, _ = rewrite(
        pdf_file(lines(288.2, 750, "Title") + lines(60, 700, *RIGHT)), lambda text: f"{text} {text}"
    )
    first, second = runs(written)[:2]
    assert (first.left + second.right) / 2 == pytest.approx(297.5, abs=1)


def test_a_picture_that_pdfium_cannot_write_is_still_to_be_seen():
    written, document = rewrite(pdf_file(PICTURE + lines(60, 780, "Above the picture")))
    assert pdfium.PdfDocument(written)[0].render().to_numpy()[400, 300, :3].tolist() == [0xC0] * 3
    assert texts(written) == ["ABOVE THE PICTURE"]
    assert "now a picture" in document.flaws[0].reason


def color_at(data, x, y):
    return pdfium.PdfDocument(data)[0].render(rev_byteorder=True).to_numpy()[842 - y, x, :3].tolist()


@pytest.mark.parametrize("color", ["0 0.1 0.4 0", "0 0 0 0"], ids=["tinted", "white"])
def test_a_printers_colours_are_kept_without_a_picture(color):
    data = pdf_file(f"{color} k 50 600 300 150 re f 0 g " + lines(60, 700, "On the colour"))
    written, document = rewrite(data)
    assert color_at(written, 200, 620) == color_at(data, 200, 620)
    assert not document.flaws


def test_a_page_whose_state_goes_on_from_stream_to_stream_stays_whole():
    first = lines(60, 700, "Some words") + "1 0 0 rg q 1 0 0 1 50 300 cm"
    second = "0 0 99 99 re f Q 200 300 99 99 re f"
    data = pdf_file(first, second).replace(b"/Contents 5 0 R", b"/Contents[5 0 R 7 0 R]")
    written, document = rewrite(data)
    assert color_at(written, 100, 350) == color_at(written, 250, 350) == [255, 0, 0]
    assert not document.flaws


def test_figures_that_are_placed_by_their_letter_spacing_stay_in_their_columns():
    data = pdf_file(lines(60, 700, "Some words") + "BT /F 10 Tf 60 Tc 60 600 Td (123) Tj ET")
    written, document = rewrite(data)
    places = [[round(run.left) for run in runs(each) if run.text.isdigit()] for each in (data, written)]
    assert places[0] == places[1] == [60, 126, 191]
    assert not document.flaws


@pytest.mark.parametrize("cover", ["0 g 143 696 40 13 re f", "1 g 50 690 300 30 re f"], ids=["word", "line"])
def test_what_was_painted_over_does_not_come_to_light(cover):
    data = pdf_file(lines(60, 700, "The witness is Mrs Hidden") + lines(60, 500, "Seen") + cover)
    written, _ = rewrite(data, lambda text: f"{'Very long ' * 4}{text}")
    hidden = {run.text: run.style.is_hidden for run in runs(written)}
    assert (hidden["Hidden"], hidden["Seen"]) == (True, False)


def test_text_under_a_scans_picture_is_taken_for_recognised_text():
    assert "recognition missed" in read_pdf(pdf_file(lines(60, 700, *LEFT) + PICTURE)).omissions[0].reason


def test_a_scan_keeps_a_word_that_looks_like_a_misread_bullet():
    words = ["Paolo", "e", "Maria"]
    hidden = "".join(lines(x, 700, f"{word} ") for x, word in zip((60, 89, 98), words, strict=True))
    assert texts(pdf_file(f"{PICTURE}3 Tr {hidden}")) == ["Paolo e Maria"]


@pytest.mark.parametrize("rest", ["14. Mai auf unser Konto.", "\xa7 35 genannte Konto."])
def test_a_sentence_may_wrap_before_what_looks_like_a_marker(rest):
    start = "Bitte zahlen Sie den Betrag ohne jeden Abzug bis zum"
    data = pdf_file(lines(60, 700, start, rest)).replace(
        b"/Helvetica>>", b"/Helvetica/Encoding/WinAnsiEncoding>>"
    )
    assert texts(data) == [f"{start} {rest}"]


def test_a_cells_lines_are_one_paragraph_and_numbered_rows_are_not():
    cell = "57 680 88 32 re S " + lines(60, 700, "Standard Variable", "Interest Rate")
    rows = (
        "Taxable refunds, credits, or offsets of local taxes",
        "Scholarship and fellowship grants for a year",
    )
    data = pdf_file(cell + lines(60, 600, "11", "12") + lines(85, 600, *rows))
    assert texts(data) == ["Standard Variable Interest Rate", *rows]


def test_a_pale_background_bounds_the_text_and_a_date_stays_at_the_right():
    page = "1 0.98 0.9 rg 50 300 100 99 re f 0 g " + lines(60, 380, "Pale") + lines(60, 600, *RIGHT)
    page += lines(300, 300, "Far out at the side") + lines(211.8, 700, "Today")
    written, _ = rewrite(pdf_file(page), lambda text: f"{text} " * (9 if text == "Pale" else 2))
    assert max(run.right for run in runs(written) if run.text == "Pale") < 150
    assert max(run.right for run in runs(written) if run.text == "Today") < 240


def test_a_font_that_only_claims_a_fixed_pitch_is_no_typewriter():
    claim = b"/Avenir/FirstChar 101/LastChar 109/Widths[550 300 600 550 240 240 500 240 850]"
    claim += b"/FontDescriptor<</Flags 33>>>>"
    [run] = runs(pdf_file(lines(60, 700, "film")).replace(b"/Helvetica>>", claim))
    assert run.style.face.family == "sans"


def test_a_font_that_names_no_letters_is_read_only_if_its_codes_spell_words():
    def in_bare_font(text):
        font = (
            b"/Type3/FontMatrix[.01 0 0 .01 0 0]/FontBBox[0 0 100 100]/CharProcs<<>>/FirstChar 0/Widths[%b]>>"
        )
        page = lines(60, 700, text, size=5)
        return pdf_file(page).replace(b"/Type1/BaseFont/Helvetica>>", font % (b"106 " * 128))

    sentence = "Your balance is shown below"
    assert texts(in_bare_font(sentence)) == [sentence]
    assert runs(in_bare_font(sentence))[0].style.size == 10
    with pytest.raises(DocumentError, match="which letters"):
        read_pdf(in_bare_font("".join(chr(ord(each) + 1) for each in sentence)))


def test_an_object_of_infinite_size_is_passed_over():
    huge = "q " + "999999999 0 0 999999999 0 0 cm " * 6 + "0 0 9 9 re f Q"
    assert texts(rewrite(pdf_file(lines(60, 700, "Some words") + huge))[0]) == ["SOME WORDS"]


def test_a_thin_line_that_is_lost_is_damage_but_one_that_moved_by_a_pixel_is_not():
    blank = np.full((9, 9, 3), 255, np.uint8)
    ruled = blank.copy()
    ruled[4, 2:7] = (0, 0, 238)
    assert change_between(ruled, np.roll(ruled, 1, axis=0)).max() == 0
    for other in (blank, np.roll(ruled, 2, axis=0)):
        assert change_between(ruled, other)[4, 2:7].tolist() == [255] * 5
        assert change_between(other, ruled)[4, 2:7].tolist() == [255] * 5


async def test_what_was_not_done_is_said_by_page():
    signature = "/AcroForm<</Fields[<</FT/Sig/V<</ByteRange[0 1 2 3]>>>>]>>"
    cramped = "58 696 36 13 re S " + lines(60, 700, "Narrow")
    data = pdf_file(
        lines(60, 700, "Good day.") + lines(60, 600, "N o t e"), PICTURE, cramped, catalog_entries=signature
    )
    warnings = []
    model = FunctionModel(lambda text: "Guten Tag." if "day" in text else "Ausserordentlich eng")
    result = await Translator([model]).translate_file(data, "a.pdf", "de", on_warning=warnings.append)
    said = "\n".join(map(str, warnings))
    for expected in (
        "Page 1: The original is signed",
        "Page 1: .*spaces between",
        "Page 2: .*scan",
        "Page 3: .*very small",
    ):
        assert re.search(expected, said)
    assert len(pdfium.PdfDocument(result.data)) == 3


def test_words_that_are_drawn_letter_by_letter_are_read_whole_and_removed_whole():
    def singly(x, y, word, size):
        return "".join(lines(x + 0.556 * size * n, y, letter, size=size) for n, letter in enumerate(word))

    data = pdf_file(
        singly(60, 700, "Handbag", 24) + singly(60, 682, "bought", 12) + singly(60, 600, "open", 12)
    )
    assert texts(data) == ["Handbag", "bought", "open"]
    written, _ = rewrite(data, lambda text: text if text == "open" else "Tasche")
    assert sorted(run.text for run in runs(written)) == ["Tasche", "Tasche", "open"]


def test_a_scans_translation_is_printed_over_its_picture_in_its_colours():
    paper = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID f0e0c0> EI Q "
    ink = "q 30 0 0 2 200 701 cm BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID 000080> EI Q "
    # Word by word, askew, with a size that wavers, and with a bullet that was taken for a letter.
    words = ["e", "Does", "that", "lone", "duck", "come", "home", "from", "long", "trips?"]
    hidden = "".join(
        lines(60 + 22 * n, 698 + 0.5 * n, f"{word} ", size=9 + n % 2) for n, word in enumerate(words)
    )
    data = pdf_file(f"{paper}{ink}3 Tr {hidden}")
    assert texts(data) == [" ".join(words[1:])]
    written, document = rewrite(data, lambda text: "Wann?")
    assert "recognition missed" in document.omissions[0].reason
    [style] = [run.style for run in runs(written) if run.text == "Wann?"]
    assert style.color == (0, 0, 0x80, 255)
    picture = pdfium.PdfDocument(written)[0].render(rev_byteorder=True).to_numpy()
    assert np.abs(picture[135:145, 195:235, :3].astype(int) - (0xF0, 0xE0, 0xC0)).max() < 3
    assert picture[135:145, 80:110, 0].min() < 0x80  # the new print


async def test_figures_in_a_table_get_the_targets_notation_but_sections_keep_their_numbers():
    rows = [("Rent", "1,250.50"), ("Rate", "3.5"), ("Year", "2027"), ("1.00", "9.95")]
    table = "".join(lines(60, 680 - 30 * n, a) + lines(200, 680 - 30 * n, b) for n, (a, b) in enumerate(rows))
    data = pdf_file(lines(60, 740, "2.4", font="B") + lines(90, 740, "Costs", font="B") + table)
    result = await Translator([FunctionModel(str)]).translate_file(data, "a.pdf", "de", on_warning=id)
    figures = [run.text for run in runs(result.data) if run.text[0].isdigit()]
    assert sorted(figures) == ["1,00", "1.250,50", "2.4", "2027", "3,5", "9,95"]


async def test_another_script_is_refused_or_kept_with_a_warning_but_can_be_text():
    data = pdf_file(lines(60, 700, "Good day."))
    with pytest.raises(DocumentError, match=r"Chinese.*as text"):
        read_pdf(data).check_language("zh-TW")
    written, document = rewrite(data, lambda text: "你好")
    assert written == data
    assert "你" in document.flaws[0].reason
    translator = Translator([FunctionModel(lambda text: "Guten Tag.")])
    result = await translator.translate_file(data, "a.pdf", "de", as_text=True)
    assert (result.name, result.data) == ("a.de.txt", b"Guten Tag.\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf_file(PICTURE, PICTURE), "scans"),
        (pdf_file("")[:40], "damaged"),
        (pdf_file(*[""] * 501), "limit is 500"),
        (
            pdf_file("").replace(
                b"/Root",
                b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>/Root" % (b"a" * 32, b"b" * 32),
            ),
            "password",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pdf_that_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        read_pdf(data)
