from dataclasses import replace

import pytest

from inkhorn.documents.formats.word.document import read_word
from tests.support.translating import paragraph, part_of, run, word_file

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:w14="later"'
DEFAULTS = "<w:docDefaults><w:rPrDefault><w:rPr>{}</w:rPr></w:rPrDefault></w:docDefaults>"
GERMAN = '<w:lang w:val="de-DE"/>'


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("de", DEFAULTS.format('<w:lang w:val="en-US"/>'), DEFAULTS.format(GERMAN)),
        (
            "de",
            DEFAULTS.format("<w:sz/><w14:ligatures/>"),
            DEFAULTS.format(f"<w:sz/>{GERMAN}<w14:ligatures/>"),
        ),
        ("de", "<w:style/>", DEFAULTS.format(GERMAN) + "<w:style/>"),
        ("pt-BR", "<w:docDefaults/>", DEFAULTS.format('<w:lang w:val="pt-BR"/>')),
        ("ja", DEFAULTS.format(GERMAN), DEFAULTS.format('<w:lang w:val="de-DE" w:eastAsia="ja-JP"/>')),
    ],
)
def test_the_styles_name_the_new_language(language, before, after):
    styles = {"word/styles.xml": f"<w:styles {WORD}>{before}</w:styles>"}
    document = read_word(word_file(paragraph(run("Words")), extra=styles))
    output = document.write([replace(each, text="Worte") for each in document.passages], language)
    assert part_of(output, "word/styles.xml") == f"<w:styles {WORD}>{after}</w:styles>"


def test_a_run_that_names_a_language_gets_the_new_one_unless_it_is_never_checked():
    unchecked = '<w:lang w:val="x-none"/>'
    document = read_word(word_file(paragraph(run("Words", '<w:lang w:val="en-GB"/>'), run("!", unchecked))))
    xml = part_of(document.write([replace(each, text="Worte!") for each in document.passages], "de"))
    assert (GERMAN in xml, unchecked in xml, "en-GB" in xml) == (True, True, False)
