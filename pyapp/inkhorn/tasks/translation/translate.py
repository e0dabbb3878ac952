"""`translate` and `translate_file`: a `Translator` of one model, which gives only the text or the bytes."""

import os
import warnings
from collections.abc import Mapping
from typing import Unpack

from inkhorn.api import Model
from inkhorn.decoding.options import Options
from inkhorn.errors import ModelWarning
from inkhorn.model.self_test import shortcomings
from inkhorn.runtime.progress import OnProgress
from inkhorn.tasks.arguments import check_model
from inkhorn.tasks.translation.results import Translation
from inkhorn.tasks.translation.translator import Translator
from inkhorn.tasks.warning import OnWarning


async def translate(
    model: Model,
    text: str,
    to: str | None = None,
    *,
    source: str | None = None,
    glossary: Mapping[str, str] | None = None,
    memory: Mapping[str, str] | None = None,
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
    **options: Unpack[Options],
) -> str:
    """Translate plain text of any length, sentence by sentence, and keep its layout."""
    check_model(model)
    result = await Translator([model]).translate(
        text,
        to,
        source=source,
        glossary=glossary,
        memory=memory,
        on_progress=on_progress,
        on_warning=on_warning,
        **options,
    )
    _warn_of_shortcomings(model, result)
    return result.text


async def translate_file(
    model: Model,
    data: bytes,
    name: str | os.PathLike[str],
    to: str | None = None,
    *,
    source: str | None = None,
    glossary: Mapping[str, str] | None = None,
    memory: Mapping[str, str] | None = None,
    encoding: str | None = None,
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
    **options: Unpack[Options],
) -> bytes:
    """Translate a file in the format that its content or `name` shows. A text's `encoding` is detected."""
    check_model(model)
    result = await Translator([model]).translate_file(
        data,
        name,
        to,
        source=source,
        glossary=glossary,
        memory=memory,
        encoding=encoding,
        on_progress=on_progress,
        on_warning=on_warning,
        **options,
    )
    _warn_of_shortcomings(model, result)
    return result.data


def _warn_of_shortcomings(model: Model, result: Translation) -> None:
    """A string has no place for notes. Python shows each of these once, not for every call."""
    for shortcoming in shortcomings(model.manifest, (result.source, result.to)) if result.models else ():
        warnings.warn(ModelWarning(shortcoming), stacklevel=3)
