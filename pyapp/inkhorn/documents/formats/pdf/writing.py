"""Put translations in the place of a page's blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium

from inkhorn.documents.formats.pdf.blocks import Block
from inkhorn.documents.formats.pdf.drawing import Canvas
from inkhorn.documents.formats.pdf.fitting import Piece, Placed, Setting, Word, fit
from inkhorn.documents.formats.pdf.fonts import Fonts, can_write
from inkhorn.documents.formats.pdf.geometry import Bounds, Box, bounds_of, box_of, turned
from inkhorn.documents.formats.pdf.pages import Key, PageObject, render
from inkhorn.documents.formats.pdf.paragraphs import Inset
from inkhorn.documents.formats.pdf.reading import ASCENT, DESCENT, Run
from inkhorn.documents.formats.pdf.rewriting import PICTURE_PIXELS, rewrite
from inkhorn.documents.formats.pdf.room import Space
from inkhorn.documents.formats.pdf.scans import Color, Scan
from inkhorn.documents.formats.pdf.spelling import UNREADABLE

_SPACE_PIXELS = 1000  # along the page's longer side
_SMALL_SIZE, _SMALL_SCALE = 6, 0.6


class PageLayout(NamedTuple):
    number: int
    bounds: Bounds
    blocks: list[Block]  # in reading order
    keys: list[Key]
    unread: list[Key]
    fields: list[Bounds]
    is_scan: bool


def write_page(
    pdf: pdfium.PdfDocument, layout: PageLayout, translations: Mapping[Block, list[Word]], fonts: Fonts
) -> list[str]:
    """Gives what a person should be told about the page."""
    with closing(pdf[layout.number - 1]) as page, closing(Canvas(pdf, page, fonts, layout.keys)) as canvas:
        writer = _PageWriter(layout, canvas, fonts)
        if not writer.clear(translations):
            return []
        if layout.is_scan:
            writer.cover(translations, Scan(render(page, PICTURE_PIXELS), layout.bounds))
        background = render(page, _SPACE_PIXELS)
        for turn in sorted({block.turn for block in layout.blocks}):
            writer.fill(translations, Space(background, layout.bounds, turn, layout.blocks), turn)
        if not rewrite(page, layout.number, canvas, writer.replace):
            writer.flaws.append(
                "A part could not be written as it was, and is now a picture. Compare the pages."
            )
    return list(dict.fromkeys(writer.flaws))


def _all_runs(block: Block) -> list[Run]:
    return [run for line in block.lines for run in (*line.runs, *line.leader)]


def _is_writable(run: Run) -> bool:
    return UNREADABLE not in run.text and can_write(run.text, run.style.face)


class _PageWriter:
    def __init__(self, layout: PageLayout, canvas: Canvas, fonts: Fonts) -> None:
        self._layout, self._canvas, self._fonts = layout, canvas, fonts
        self._run_counts = Counter(run.key for block in layout.blocks for run in _all_runs(block))
        self._pictured: set[Key] = set()
        self._inks: dict[Block, Color] = {}  # of a scan's blocks
        self.flaws: list[str] = []

    def clear(self, translations: Mapping[Block, list[Word]]) -> bool:
        """False if the page stays as it is."""
        changed = [block for block in self._layout.blocks if block in translations]
        for block in changed:
            self._canvas.remove(run.key for run in _all_runs(block))
            self._canvas.remove(rule for line in block.lines for rule in line.rules)
        # Such as the second print of text that is made bold by printing twice.
        cleared = [bounds_of(block.box, block.turn) for block in changed]
        for key in self._layout.unread:
            x, y = (key[1][0] + key[1][2]) / 2, (key[1][1] + key[1][3]) / 2
            if any(bottom <= y <= top and left <= x <= right for left, bottom, right, top in cleared):
                self._canvas.remove([key])
        if not changed:
            return False
        type3_text = self._canvas.type3_text()
        runs = (run for block in self._layout.blocks if type3_text for run in _all_runs(block))
        symbols = {run.key for run in runs if not _is_writable(run)}
        for key in type3_text:
            self._canvas.remove([key])
            if key in symbols or key not in self._run_counts:
                self._canvas.put_back(key, pdfium.PdfMatrix())
                self._pictured.add(key)
        return True

    def cover(self, translations: Mapping[Block, list[Word]], scan: Scan) -> None:
        """Print in a picture cannot be removed, so it gets the colour of its paper."""
        for block in self._layout.blocks:
            if block in translations and block.style.is_hidden:
                self._inks[block] = scan.ink(block)
                for box, paper in scan.covers(block):
                    self._canvas.fill(box, paper, block.turn)

    def fill(self, translations: Mapping[Block, list[Word]], space: Space, turn: int) -> None:
        links: dict[int, list[Box]] = defaultdict(list)
        if space.has_overlaps():
            self.flaws.append(
                "Some paragraphs are interlocked, so their text may overlap. Compare the pages."
            )
        for field in self._layout.fields:
            space.claim(box_of(field, turn))
        for block in (each for each in self._layout.blocks if each.turn == turn):
            if block not in translations:
                # It may have shared a text object with a translated block.
                for run in _all_runs(block):
                    if not (self._canvas.has(run.key) or run.key in self._pictured):
                        self._redraw(run, run.left, run.baseline, 1, turn)
            elif words := translations[block]:
                setting = fit(words, block, *space.room(block), self._fonts)
                space.claim(setting.box)
                self._draw(setting, block, links)
                self._note_size(setting, block)
        self._canvas.move_links(links, turn)

    def replace(self, texts: list[PageObject]) -> bool:
        """Draw text that stays in our own fonts, where they have its letters. False if none was."""
        runs: dict[Key, list[tuple[Run, int]]] = defaultdict(list)
        for block in self._layout.blocks if texts else ():
            for run in _all_runs(block):
                runs[run.key].append((run, block.turn))
        is_replaced = False
        for key in self._canvas.keys_of([text for text in texts if not text.forms]) if texts else ():
            own = runs[key]
            if own and all(_is_writable(run) and not run.is_formula for run, _ in own):
                self._canvas.remove([key])
                for run, turn in own:
                    self._redraw(run, run.left, run.baseline, 1, turn)
                is_replaced = True
        return is_replaced

    def _draw(self, setting: Setting, block: Block, links: dict[int, list[Box]]) -> None:
        for (content, style), left, right, baseline in _joined(setting.placed):
            style = style._replace(size=style.size * setting.scale)
            if block in self._inks:
                style = style._replace(color=self._inks[block], is_hidden=False)
            if isinstance(content, Inset):
                self._move(content, left, baseline, setting.scale, block)
            else:
                self._canvas.text(content, style, left, baseline, block.turn)
            if style.is_underlined:
                self._canvas.rule(style, left, right, baseline + 0.1 * style.size, block.turn)
            if style.is_struck:
                self._canvas.rule(style, left, right, baseline - 0.3 * style.size, block.turn)
            if style.link and style.link[0] == block.page:
                box = Box(left, baseline - ASCENT * style.size, right, baseline + DESCENT * style.size)
                links[style.link[1]].append(box)
        if leader := block.lines[-1].leader:
            last, style = setting.placed[-1], leader[0].style
            dots = "_" if leader[0].text[0] == "_" else " ."
            step = self._fonts.width(dots, style.face) * style.size
            if (count := int((leader[-1].right - last.right) / step)) > 0:
                self._canvas.text(
                    dots * count, style, leader[-1].right - count * step, last.baseline, block.turn
                )

    def _move(self, inset: Inset, left: float, baseline: float, scale: float, block: Block) -> None:
        (x0, y0), (x1, y1) = (
            turned(inset.box.left, inset.baseline, block.turn),
            turned(left, baseline, block.turn),
        )
        matrix = pdfium.PdfMatrix(scale, 0, 0, scale, x1 - scale * x0, y1 - scale * y0)
        own, moved = Counter(run.key for run in inset.runs if not run.style.is_hidden), set()
        if inset.block.page == block.page:
            whole = [key for key, count in own.items() if count == self._run_counts[key]]
            moved = {key for key in (*whole, *inset.rules) if self._canvas.put_back(key, matrix)}
        for run in inset.runs:
            if run.key not in moved:
                x, y = (
                    left + scale * (run.left - inset.box.left),
                    baseline + scale * (run.baseline - inset.baseline),
                )
                self._redraw(run, x, y, scale, block.turn)

    def _redraw(self, run: Run, x: float, baseline: float, scale: float, turn: int) -> None:
        """Text that stays, but whose own glyphs went with other text."""
        if not _is_writable(run):
            self.flaws.append("A symbol could not be written again, and shows as a box. Compare the pages.")
        style = run.style._replace(size=run.style.size * scale)
        width = self._fonts.width(run.text, style.face) * run.style.size
        self._canvas.text(
            run.text, style, x, baseline, turn, min(1, (run.right - run.left) / (width or 1)) or 1
        )

    def _note_size(self, setting: Setting, block: Block) -> None:
        size = block.style.size * setting.scale
        is_small = setting.scale < _SMALL_SCALE or (size < _SMALL_SIZE and setting.scale < 0.85)
        if is_small and (block in self._inks or not block.style.is_hidden):
            pieces = (each.piece.content for each in _joined(setting.placed[:24]))
            start = " ".join(each.strip() for each in pieces if isinstance(each, str))
            self.flaws.append(f"“{start[:40].strip()}…” had to become very small: {size:.1f} points.")


def _joined(placed: list[Placed]) -> Iterator[Placed]:
    """Text that runs on in one style is drawn at once."""
    starts = [index for index in range(1, len(placed)) if not _runs_on(placed[index - 1], placed[index])]
    for start, end in pairwise([0, *starts, len(placed)]):
        first, last = placed[start], placed[end - 1]
        if end - start > 1:
            text = "".join([str(each.piece.content) for each in placed[start:end]])
            first = Placed(Piece(text, first.piece.style), first.left, last.right, first.baseline)
        yield first


def _runs_on(before: Placed, after: Placed) -> bool:
    (text, style), (more, next_style) = before.piece, after.piece
    is_next = after.baseline == before.baseline and abs(after.left - before.right) < 0.01
    return is_next and style == next_style and isinstance(text, str) and isinstance(more, str)
