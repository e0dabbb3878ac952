"""docs/python.md runs as written."""

import ast
import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


async def test_the_examples_run(capsys):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(encoding="utf-8"), re.DOTALL)
    await eval(compile("\n".join(examples), "python.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {})
    printed = capsys.readouterr().out
    assert "Guten Morgen." in printed
    assert "Did you mean 'num_beams'?" in printed
