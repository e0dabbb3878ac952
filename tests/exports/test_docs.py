"""The examples of docs/models.md and docs/tracing.md run as written."""

import ast
import re
from pathlib import Path

from tests.exports.folders import exported

DOCS = Path(__file__).parents[2] / "docs"


async def run_examples(page, replacements):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL))
    for written, meant in replacements.items():
        code = code.replace(written, meant)
    await eval(compile(code, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names := {})
    return names


async def test_each_layout_has_an_example_that_runs():
    names = await run_examples("models.md", {'"exports/': f'"{exported().as_posix()}/'})
    assert names["model"].manifest.name == "t5"


async def test_the_tracing_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = await run_examples("tracing.md", {"google-t5/t5-small": (exported() / "t5").as_posix()})
    assert (tmp_path / "trace.json").is_file()
    assert {"convert", "decoder"} <= names["milliseconds"].keys()
    assert names["operators"].total() > 50
