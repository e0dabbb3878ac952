"""A PDF as a document: its paragraphs are the passages, and a passage's `line` is its page."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing

from pypdfium2 import raw

from inkhorn.documents.blocks import TextBlock
from inkhorn.documents.document import Document, Omission, TextOnlyError, text_of
from inkhorn.documents.formats.pdf.blocks import Block, find_blocks
from inkhorn.documents.formats.pdf.drawing import wide_string
from inkhorn.documents.formats.pdf.fitting import Word, share_out, words_of
from inkhorn.documents.formats.pdf.fonts import Fonts, can_write
from inkhorn.documents.formats.pdf.order import reading_order
from inkhorn.documents.formats.pdf.pages import open_pdf
from inkhorn.documents.formats.pdf.paragraphs import (
    compounds_in,
    find_paragraphs,
    is_letter_spaced,
    listings_in,
    spell,
    text_between,
)
from inkhorn.documents.formats.pdf.reading import read_page
from inkhorn.documents.formats.pdf.running_text import running_text
from inkhorn.documents.formats.pdf.scans import even_out
from inkhorn.documents.formats.pdf.spelling import UNREADABLE
from inkhorn.documents.formats.pdf.writing import PageLayout, write_page
from inkhorn.documents.limits import MAX_PDF_CHARACTERS, check_limit
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError
from inkhorn.languages.codes import base_code, describe_language

_BOOKMARKS = Omission(1, "the titles of the bookmarks.")
_OTHER_SCRIPTS = (
    "am ar bn bo dv fa gu he hi hy ja ka km kn ko lo ml mr my ne or pa ps si ta te th ti ur yi zh"
)
_AS_TEXT = "Save the translation as text (.txt or .md)"


class _Pdf(Document):
    has_pages = True

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._pages: list[PageLayout] = []
        omissions, characters = [], 0
        with open_pdf(data) as pdf:
            self._is_signed = raw.FPDF_GetSignatureCount(pdf) > 0 and b"/ByteRange" in data
            if raw.FPDFBookmark_GetFirstChild(pdf, None):
                omissions.append(_BOOKMARKS)
            for number in range(1, len(pdf) + 1):
                with closing(pdf[number - 1]) as page:
                    content = read_page(page, number)
                characters += sum(len(run.text) for runs in content.runs.values() for run in runs)
                check_limit(characters, MAX_PDF_CHARACTERS, "The PDF", "or more characters")
                for turn in content.runs if content.is_scan else ():
                    even_out(content, turn)
                turns = sorted(
                    filter(content.runs.get, content.runs), key=lambda turn: -len(content.runs[turn])
                )
                blocks = [block for turn in turns for block in reading_order(find_blocks(content, turn))]
                self._pages.append(
                    PageLayout(
                        number,
                        content.bounds,
                        blocks,
                        content.keys,
                        content.unread,
                        content.fields,
                        content.is_scan,
                    )
                )
                omissions += (Omission(number, reason) for reason in content.omissions)
        blocks = [block for page in self._pages for block in page.blocks]
        listings = listings_in(blocks)
        pages = {block.page for block in listings}
        omissions += (
            Omission(page, "lines in a typewriter font, which are taken for code.") for page in pages
        )
        omissions += {
            Omission(each.page, "words with spaces between their letters.")
            for each in filter(is_letter_spaced, blocks)
        }
        prose = [block for block in blocks if block not in listings]
        self._paragraphs = find_paragraphs(prose, {page.number: page.bounds for page in self._pages})
        compounds = compounds_in(blocks)
        self.passages = [spell(paragraph, compounds) for paragraph in self._paragraphs]
        self._gaps = text_between(self._paragraphs, blocks)
        self.omissions = sorted(omissions)
        if not self.passages and all(UNREADABLE in run.text for block in blocks for run in block.runs):
            raise DocumentError(
                "The PDF has no text that can be read: its pages are scans or pictures, or its fonts do not "
                "say which letters they draw. Run text recognition (OCR) on it first."
            )

    def place(self, line: int) -> str:
        return f"page {line}"

    def preview_gap(self, index: int) -> str:
        return self._gaps[index]

    def running_text(self) -> Iterator[TextBlock]:
        return running_text(self._paragraphs, self.passages, self._gaps, self.place)

    def unread(self) -> Sequence[Omission]:
        return [each for each in self.omissions if each != _BOOKMARKS]  # they repeat the headings

    def prose(self) -> str:
        return text_of(self, self.passages).strip()

    def check_language(self, language: str) -> None:
        if base_code(language) in _OTHER_SCRIPTS.split():
            raise TextOnlyError(
                f"A PDF can be written in Latin, Greek and Cyrillic letters, but not in "
                f"{describe_language(language)}. {_AS_TEXT} instead."
            )

    def write(self, passages: Sequence[Passage], language: str | None) -> bytes:
        self.flaws = flaws = []
        translations: dict[Block, list[Word]] = {}
        for paragraph, old, new in zip(self._paragraphs, self.passages, passages, strict=True):
            if new.text != old.text:
                words = words_of(new, paragraph)
                if lacking := _lacking(words):
                    reason = (
                        f"A paragraph stays untranslated, since the fonts have no “{lacking}”. {_AS_TEXT}."
                    )
                    flaws.append(Omission(old.line, reason))
                else:
                    translations.update(
                        zip(paragraph.blocks, share_out(words, paragraph.blocks), strict=True)
                    )
        if not translations:
            return self._data
        if self._is_signed:
            flaws.append(
                Omission(1, "The original is signed. Its signature is not valid for the translation.")
            )
        output = io.BytesIO()
        with open_pdf(self._data) as pdf, closing(Fonts(pdf)) as fonts:
            for page in self._pages:
                flaws += (Omission(page.number, each) for each in write_page(pdf, page, translations, fonts))
            if language:
                raw.FPDFCatalog_SetLanguage(pdf, wide_string(language))
            pdf.save(output, flags=raw.FPDF_NO_INCREMENTAL | raw.FPDF_SUBSET_NEW_FONTS)
        flaws.sort(key=lambda flaw: flaw.line)
        return output.getvalue()


def _lacking(words: list[Word]) -> str:
    """The first character that no font has."""
    pieces = ((text, style.face) for word in words for text, style in word.pieces if isinstance(text, str))
    unwritable = ((text, face) for text, face in pieces if not can_write(text, face))
    return next((each for text, face in unwritable for each in text if not can_write(each, face)), "")


def read_pdf(data: bytes) -> Document:
    return _Pdf(data)
