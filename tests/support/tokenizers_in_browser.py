"""Running tokenizer_checks in the browser."""

import base64
from pathlib import Path

from tests.support.tokenizer_folders import tokenizer_files


async def with_tokenizer(engine, name, expression, **variables):
    """The value of `expression`, which sees the checks, the `files` and their open `tokenizer`."""
    await engine.python(Path(__file__).with_name("tokenizer_checks.py").read_text(encoding="utf-8"))
    await engine.python(
        "import base64\n"
        "files = {name: base64.b64decode(data) for name, data in files.items()}\n"
        "tokenizer = await open_from(files)",
        files={file: base64.b64encode(data).decode() for file, data in tokenizer_files(name).items()},
    )
    try:
        return await engine.python(expression, **variables)
    finally:
        await engine.python("tokenizer.close(); del files")
