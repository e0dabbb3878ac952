"""The results as a Markdown table."""

HEADINGS = ["", "Inkhorn", "Compared with", "Result", "Target", ""]


def make_table(rows):
    figures = [figure for row in rows for figure in row.figures]
    table = [HEADINGS, ["---"] * len(HEADINGS), *(figure.cells() for figure in figures)]
    names_by_conditions = {}
    for row in rows:
        names_by_conditions.setdefault(row.conditions, []).append(row.name)
    lines = [
        *(f"| {' | '.join(cells)} |" for cells in table),
        "",
        "Medians of interleaved runs, with the lowest and the highest in brackets.",
        "",
        *(f"- {figure.label}: {figure.note}" for figure in figures if figure.note),
        *(
            f"- Measured with {conditions}: {', '.join(names)}."
            for conditions, names in names_by_conditions.items()
        ),
    ]
    return "\n".join(lines) + "\n"
