"""The results as Markdown tables."""

HEADINGS = ["", "Inkhorn", "Compared with", "Result", "Target", ""]


def make_table(rows):
    figures = [figure for row in rows for figure in row.figures]
    lines = [
        *_table(figures, len(HEADINGS)),
        "",
        "Medians of interleaved runs, with the lowest and the highest in brackets.",
        "",
        *(f"- {figure.label}: {figure.note}" for figure in figures if figure.note),
        *(f"- Measured with {conditions}: {names}." for conditions, names in _conditions(rows).items()),
    ]
    return "\n".join(lines) + "\n"


def make_manual_table(rows):
    """For the manual, which gives figures and no targets."""
    figures = [figure for row in rows for figure in row.figures]
    columns = HEADINGS.index("Result") + any(figure.judged != "value" for figure in figures)
    found = _conditions(rows)
    notes = [f"{each} ({names})." if len(found) > 1 else f"{each}." for each, names in found.items()]
    return "\n".join([*_table(figures, columns), "", *notes]) + "\n"


def _table(figures, columns):
    table = [HEADINGS, ["---"] * len(HEADINGS), *(figure.cells() for figure in figures)]
    return [f"| {' | '.join(cells[:columns])} |" for cells in table]


def _conditions(rows):
    names = {}
    for row in rows:
        names.setdefault(row.conditions, []).append(row.name)
    return {conditions: ", ".join(each) for conditions, each in names.items()}
