"""`summarize`: the text's own key sentences, or a model's words."""

import os
from typing import Any, Literal, Unpack

from inkhorn.api import Model
from inkhorn.decoding.options import Options, read_options
from inkhorn.decoding.results import Chunk
from inkhorn.errors import OptionError
from inkhorn.runtime.progress import OnProgress, Progress, check_callbacks, notify
from inkhorn.tasks.arguments import check_model
from inkhorn.tasks.reading.abstract import open_writer
from inkhorn.tasks.reading.outline import Outline, check_source, read_outline
from inkhorn.tasks.reading.quoting import Length, check_length, key_sentences
from inkhorn.tasks.warning import OnWarning
from inkhorn.tracing import span

Style = Literal["quote", "abstract"]
UNREAD = "Left out of the summary"


async def summarize(
    model: Model | None,
    text: str | bytes,
    *,
    style: Style | None = None,
    length: Length = "medium",
    name: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
    **options: Unpack[Options],
) -> str:
    """Summarise a text, or the bytes of a file called `name`. `on_token` gets the final summary only.

    The summary quotes, one sentence a line, and `model` may be None. With `style="abstract"` or an option of
    generation, the model writes it.
    """
    style = choose_style(style, dict(options))
    if model is not None or style == "abstract":
        check_model(model)
    check_source(text, name, encoding)
    check_length(length)
    check_callbacks(on_progress=on_progress, on_warning=on_warning)
    with span("summarize", "request", "handle text"):
        writer = None
        if model is not None and style == "abstract":
            writer = await open_writer(model, length, options, on_progress, on_warning)
        outline = await read_outline(text, name, encoding)
        await outline.warn_of_unread(UNREAD, on_warning)
        if writer:
            return (await writer.run(outline)).text
        return await _quote(outline, length, on_progress, options)


def choose_style(style: object, options: dict[str, Any]) -> Style:
    read_options(options)
    generation = [name for name, value in options.items() if name != "on_token" and value is not None]
    if style not in (None, "quote", "abstract"):
        raise OptionError(f"style must be 'quote' or 'abstract', not {style!r}.")
    if style == "quote" and generation:
        raise OptionError(
            f"{generation[0]} has no use in a quoted summary. Leave it out, or use the style 'abstract'."
        )
    return "abstract" if style == "abstract" or generation else "quote"


async def _quote(outline: Outline, length: Length, on_progress: OnProgress | None, options: Options) -> str:
    await notify(on_progress, Progress(0, 1))
    sentences, summary = key_sentences(outline, length), ""
    for sentence in sentences:
        line = "\n" * bool(summary) + sentence.text
        summary += line
        chunk = Chunk(line, [], finish_reason="end" if sentence is sentences[-1] else None)
        if await notify(options.get("on_token"), chunk) is False:
            break
    await notify(on_progress, Progress(1, 1))
    return summary
