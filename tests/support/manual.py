"""The examples in docs/."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE_SITE = "https://example.org/inkhorn/"


def examples(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    assert blocks, f"{page} has no {language} example"
    return blocks
