"""The tables of docs/performance.md."""

import re
from pathlib import Path

from bench.report import make_manual_table
from bench.rows import GROUPS

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
TABLES = {
    "speed": GROUPS["speed"],
    "memory": ["memory", "chat-memory"],
    "quality": ["kl", "bleu"],
}


def publish(results, page=PAGE):
    """Rewrite each table whose rows have all been measured. Gives the rows that the others lack."""
    text, lacking = page.read_text(encoding="utf-8"), []
    for table, names in TABLES.items():
        rows = results.rows(names)
        if len(rows) < len(names):
            lacking += [name for name in names if name not in {row.name for row in rows}]
            continue
        before, _, after = re.split(f"(?s)(?<=<!-- {table} -->\n)(.*?)(?=<!-- end -->)", text)
        text = f"{before}\n{make_manual_table(rows)}\n{after}"
    page.write_text(text, encoding="utf-8")
    return lacking
