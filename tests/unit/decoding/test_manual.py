"""The table of options in docs/decoding.md. `python -m tests.unit.decoding.test_manual` writes it."""

import re
from pathlib import Path

from inkhorn.decoding.options import OPTIONS

PAGE = Path(__file__).parents[3] / "docs/decoding.md"
HEAD = "| Option | Meaning | Value |\n|---|---|---|\n"
TABLE = re.compile(re.escape(HEAD) + r"(?:\|.*\n)*")


def table():
    rows = []
    for name, option in OPTIONS.items():
        limit = f"; at most {option.limit:,} {option.unit} in all" if option.limit else ""
        rows.append(f"| `{name}` | {option.help} | {option.kind.expected}{limit} |\n")
    return HEAD + "".join(rows)


def test_the_table_of_options_is_what_their_declarations_say():
    assert TABLE.findall(PAGE.read_text(encoding="utf-8")) == [table()]


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(lambda _: table(), PAGE.read_text(encoding="utf-8")), encoding="utf-8")
