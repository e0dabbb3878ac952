import random
import re
from collections import Counter

import pytest

from inkhorn.documents.formats.powerpoint import read_powerpoint
from inkhorn.errors import DocumentError
from tests.support.office_files import (
    DRAWING,
    POINT,
    archive,
    entries,
    line,
    shape,
    slide,
    slides_file,
    translated,
    words_in,
)
from tests.support.translating import backwards, part_of, wordy

SLIDE = "ppt/slide1.xml"
TITLE = '<p:ph type="title"/>'
NUMBER = '<a:fld type="slidenum"><a:rPr/><a:t>7</a:t></a:fld>'


def table(*texts, top=0):
    rows = "".join(f'<a:tr h="0"><a:tc><a:txBody>{line(text)}</a:txBody></a:tc></a:tr>' for text in texts)
    grid = f'<a:tblGrid><a:gridCol w="{200 * POINT}"/></a:tblGrid>'
    return (
        f'<p:graphicFrame><p:xfrm><a:off y="{top * POINT}"/>'
        f"</p:xfrm><a:tbl>{grid}{rows}</a:tbl></p:graphicFrame>"
    )


def twice(sentence):
    return f"{backwards(sentence)} {backwards(sentence).lower()}"


def test_slides_are_read_in_the_order_shown_with_all_that_belongs_to_them():
    chart = f"<c:chartSpace {DRAWING}><c:v>A label</c:v><c:externalData/></c:chartSpace>"
    template = shape(line("Click to edit"), placeholder=TITLE) + shape(line("Our motto"))
    extra = [
        ("ppt/slide2.xml", "notesSlide", "ppt/notes.xml", slide(shape(line("A note")), "notes")),
        (SLIDE, "chart", "ppt/chart.xml", chart),
        (SLIDE, "diagramData", "ppt/data.xml", f"<data {DRAWING}>{line('A step')}</data>"),
        (SLIDE, "comments", "ppt/comments.xml", f"<p:cm {DRAWING}><p:text>A remark</p:text></p:cm>"),
        (SLIDE, "slideLayout", "ppt/layout.xml", slide(template, "sldLayout")),
    ]
    group = f"<p:grpSp>{shape(line('In a group'))}</p:grpSp>"
    document = read_powerpoint(slides_file(group, table("A cell") + "<p:oleObj/>", extra=extra))
    assert [(document.place(each.line), each.text) for each in document.passages] == [
        *(("slide 1", text) for text in ("In a group", "A note")),
        *(("slide 2", text) for text in ("A cell", "A label", "A step", "A remark")),
        ("slide layout", "Our motto"),
    ]
    assert "motto" not in document.prose()
    assert [(document.place(line), reason[:16]) for line, reason in document.omissions] == [
        ("slide 2", "the text of an e"),
        ("slide 2", "the workbook beh"),
    ]


async def test_tabs_breaks_fields_and_powers_keep_their_places_and_each_run_gets_the_language():
    raised = ("2", '<a:rPr baseline="30000"/>')
    text = line(("Left\tright", ""), "<a:br/>", "Room of 9 m", raised, " on page ", NUMBER)
    output, _ = await translated(slides_file(shape(text)), backwards)
    assert "|".join(words_in(output, SLIDE)) == "tfeL\tthgir|mooR fo 9 m|2| no egap |7"
    runs = re.findall(r"<a:r>(<[^>]*>)", part_of(output, SLIDE))
    assert all('lang="de-DE"' in properties for properties in runs)


@pytest.mark.parametrize(
    ("size", "body", "least", "most"),
    [
        ((600, 400), "<a:bodyPr/>", 100, 100),
        ((200, 30), "<a:bodyPr><a:spAutoFit/></a:bodyPr>", 50, 56),  # two lines fit into one's height
        ((200, 30), '<a:bodyPr wrap="none"><a:noAutofit/></a:bodyPr>', 50, 55),
        ((200, 30), '<a:bodyPr wrap="none"/>', 50, 55),
        ((600, 400), '<a:bodyPr><a:normAutofit fontScale="70000"/></a:bodyPr>', 70, 70),
    ],
)
async def test_text_that_grows_stores_the_scale_at_which_it_fits(size, body, least, most):
    output, _ = await translated(slides_file(shape(line("The house is very old"), size, body)), twice)
    [(kind, scale)] = re.findall(r'<a:(\w+Auto[fF]it)(?: fontScale="(\d+)")?', part_of(output, SLIDE))
    assert kind == "normAutofit"
    assert 'wrap="none"' not in part_of(output, SLIDE)
    assert least <= int(scale or 100_000) / 1000 <= most


async def test_a_placeholder_is_fitted_to_its_layouts_box_and_its_masters_font():
    font = (
        '<p:txStyles><p:titleStyle><a:lvl1pPr><a:defRPr sz="4400"/></a:lvl1pPr></p:titleStyle></p:txStyles>'
    )
    extra = [
        (SLIDE, "slideLayout", "ppt/layout.xml", slide(shape("", (600, 62), placeholder=TITLE), "sldLayout")),
        ("ppt/layout.xml", "slideMaster", "ppt/master.xml", slide("", "sldMaster", font)),
        ("ppt/presentation.xml", "slideMaster", "ppt/master.xml", slide("", "sldMaster", font)),
    ]
    source = slides_file(shape(line("The house is very old"), None, placeholder=TITLE), extra=extra)
    assert re.search(r'fontScale="[56]\d{4}"', part_of((await translated(source, twice))[0], SLIDE))
    assert "Autofit" not in part_of((await translated(source, lambda _: "Das Haus ist alt"))[0], SLIDE)


@pytest.mark.parametrize(("top", "shrinks"), [(0, False), (470, True)])
async def test_a_table_shrinks_only_if_it_would_run_off_the_slide(top, shrinks):
    output, _ = await translated(slides_file(table("The house is old", "The door is big", top=top)), twice)
    sizes = re.findall(r'sz="(\d+)"', part_of(output, SLIDE))
    assert len(sizes) == 2 * shrinks
    assert all(900 <= int(size) < 1800 for size in sizes)


async def test_smartart_shrinks_its_shapes_alike():
    shapes = "".join(
        shape(line(text), (200, 30), prefix="dsp") for text in ("The house is very old", "Go on")
    )
    extra = [(SLIDE, "diagramDrawing", "ppt/drawing.xml", f"<dsp:drawing {DRAWING}>{shapes}</dsp:drawing>")]
    output, _ = await translated(slides_file("", extra=extra), twice)
    first, second = re.findall(r'sz="(\d+)"', part_of(output, "ppt/drawing.xml"))
    assert 800 < int(first) == int(second) < 1100


def test_a_missing_slide_is_an_error():
    parts = entries(slides_file("", ""))
    del parts[SLIDE]
    with pytest.raises(DocumentError, match="slide 2 is missing"):
        read_powerpoint(archive(parts))


@pytest.mark.parametrize("seed", range(3))
async def test_whatever_the_runs_nothing_is_lost(seed):
    chance = random.Random(seed)
    looks = ["", '<a:rPr b="1"/>', '<a:rPr i="1" lang="en"/>', '<a:rPr><a:hlinkClick r:id="a"/></a:rPr>']

    def run():
        words = " ".join(chance.choices(["river", "Stone", "walks.", "we\tgo"], k=2)) + " "
        return chance.choice([(words, chance.choice(looks))] * 5 + ["<a:br/>", NUMBER])

    source = slides_file("".join(shape(line(*(run() for _ in range(6))), (150, 90)) for _ in range(15)))
    assert entries((await translated(source, str))[0]) == entries(source)
    output, _ = await translated(source, wordy)
    before, after = (
        Counter(re.findall(r"\t|<a:(?:br|fld|p)\b", part_of(each, SLIDE))) for each in (source, output)
    )
    assert before == after
    assert "river" not in part_of(output, SLIDE)
