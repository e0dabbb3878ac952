"""The order in which a person reads a page's blocks: column by column, but a table row by row."""

from collections.abc import Callable

from inkhorn.documents.formats.pdf.blocks import Block

_COLUMN_CHARACTERS = 24  # in a line
_DEEPEST = 20


def reading_order(blocks: list[Block], depth: int = 0) -> list[Block]:
    if len(blocks) < 2 or depth > _DEEPEST:
        return blocks
    parts = _columns(blocks)
    if not _are_text_columns(parts):
        bands = _bands(blocks)
        sections = _sections(bands)
        parts = sections if len(sections) > 1 else bands if len(bands) > 1 else parts
    if len(parts) == 1:
        return sorted(blocks, key=lambda block: (round(block.lines[0].baseline), block.box.left))
    return [block for part in parts for block in reading_order(part, depth + 1)]


def _cut(blocks: list[Block], extent: Callable[[Block], tuple[float, float]]) -> list[list[Block]]:
    parts: list[list[Block]] = []
    reach = float("-inf")
    for block in sorted(blocks, key=extent):
        start, end = extent(block)
        if start >= reach:
            parts.append([])
        parts[-1].append(block)
        reach = max(reach, end)
    return parts


def _columns(blocks: list[Block]) -> list[list[Block]]:
    """A strip without prose, such as a list's markers or a page number, joins the column beside it."""
    strips = _cut(blocks, lambda block: (block.box.left, block.box.right))
    if sum(map(_has_prose, strips)) < 2:
        return strips
    columns: list[list[Block]] = [[]]
    for strip in strips:
        columns[-1] += strip
        if _has_prose(strip):
            columns.append([])
    rest = columns.pop()
    columns[-1] += rest
    return columns


def _bands(blocks: list[Block]) -> list[list[Block]]:
    return _cut(blocks, lambda block: (block.box.top + 1, block.box.bottom - 1))


def _has_prose(blocks: list[Block]) -> bool:
    return any(len(block.lines) > 1 and len(block.lines[0].text) > _COLUMN_CHARACTERS for block in blocks)


def _are_text_columns(columns: list[list[Block]]) -> bool:
    """In a table, unlike in columns, nearly every block starts level with one beside it."""
    if len(columns) < 2 or not all(map(_has_prose, columns)):
        return False
    first, second = ({round(block.lines[0].baseline) for block in column} for column in columns[:2])
    return len(first) < 3 or len(first & second) < 0.8 * len(first)


def _sections(bands: list[list[Block]]) -> list[list[Block]]:
    """Bands that share a gutter belong together: both columns may have a gap at the same height."""
    sections = [bands[0]]
    for band in bands[1:]:
        joined = sections[-1] + band
        if any(_are_text_columns(_columns(each)) for each in (sections[-1], band)) and _are_text_columns(
            _columns(joined)
        ):
            sections[-1] = joined
        else:
            sections.append(band)
    return sections
