"""A PDF's paragraphs and the numbers between them, as blocks. What stands side by side is a table's row."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from inkhorn.documents.blocks import TableCell, TextBlock, on_one_line
from inkhorn.documents.formats.pdf.paragraphs import Paragraph
from inkhorn.documents.text.passage import Passage


def running_text(
    paragraphs: Sequence[Paragraph],
    passages: Sequence[Passage],
    gaps: Sequence[str],
    place: Callable[[int], str],
) -> Iterator[TextBlock]:
    table = 0
    for number, row in enumerate(_rows(paragraphs, passages, gaps, place)):
        if len(row) > 1:
            yield from (each._replace(cell=TableCell(table, number, index)) for index, each in enumerate(row))
        else:
            table += 1
            yield from row


def _rows(
    paragraphs: Sequence[Paragraph],
    passages: Sequence[Passage],
    gaps: Sequence[str],
    place: Callable[[int], str],
) -> Iterator[list[TextBlock]]:
    """In a gap, an empty line ends a row and a tab ends a cell. A list's marker has a space after it."""
    row: list[TextBlock] = []
    page = passages[0].line if passages else 1
    for index, gap in enumerate(gaps):
        for position, line in enumerate(gap.split("\n\n")):
            if position and row:
                yield row
                row = []
            if position and position == gap.count("\n\n") and index < len(passages):
                page = passages[index].line
            cells = (each for each in line.split("\t") if any(map(str.isalnum, each)) and each[-1] != " ")
            row += (TextBlock(on_one_line(each), place(page), page) for each in cells)
        if index < len(passages):
            row.append(_block(paragraphs[index], passages[index], place))
            page = paragraphs[index].blocks[-1].page
    yield row


def _block(paragraph: Paragraph, passage: Passage, place: Callable[[int], str]) -> TextBlock:
    """Where a paragraph goes on to the next page is reckoned from the lengths of its lines."""
    lengths = (sum(len(line.text) + 1 for line in block.lines) for block in paragraph.blocks)
    starts = zip(accumulate(lengths), paragraph.blocks[1:], strict=False)
    later = tuple((start, place(block.page)) for start, block in starts)
    return TextBlock(on_one_line(passage.prose()), place(passage.line), passage.line, later_places=later)
