"""`ask`: an answer in a document's own words, with the sentence that has them and its place."""

import hashlib
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from inkhorn.api import Model
from inkhorn.errors import OptionError
from inkhorn.languages.codes import english_name
from inkhorn.model.directions import find_direction
from inkhorn.runtime.progress import OnProgress, Progress, check_callbacks, notify
from inkhorn.tasks.arguments import check_model, check_type
from inkhorn.tasks.reading.inquiry import MOST_ROWS, Finding, Inquiry, quoted
from inkhorn.tasks.reading.interpreter import Translate
from inkhorn.tasks.reading.outline import check_source, read_outline
from inkhorn.tasks.reading.reader import open_reader
from inkhorn.tasks.warning import OnWarning, RemarkWarning, warn
from inkhorn.tracing import span

if TYPE_CHECKING:
    from inkhorn.tasks.translation.translator import Translator

UNSEARCHED = "Not searched"
_LONGEST_QUESTION = 500  # characters

# Each model's latest document, so that a further question costs only its own work.
_latest: WeakKeyDictionary[Model, tuple[object, Inquiry]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Answer:
    """It is false, and all is None, if the document does not say."""

    text: str | None = None  # a part of `quote`, or "yes" or "no"
    quote: str | None = None
    place: str | None = None
    translation: str | None = None  # of a `quote` that is not in English, as the model read it

    def __bool__(self) -> bool:
        return self.text is not None

    def __str__(self) -> str:
        return self.text or "The document does not say."


async def ask(
    model: Model,
    text: str | bytes,
    question: str,
    name: str | os.PathLike[str] | None = None,
    *,
    encoding: str | None = None,
    source: str | None = None,
    translator: "Translator | None" = None,
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
) -> Answer:
    """Answer a question about a text, or about the bytes of a file called `name`.

    What is not in English is translated: by the `translator`, or by `model` if it can, or else by a model
    that Inkhorn chooses. `source` is the document's language, which is otherwise detected.
    """
    check_model(model)
    check_source(text, name, encoding, source)
    check_question(question)
    check_callbacks(on_progress=on_progress, on_warning=on_warning)
    if translator is not None and not hasattr(translator, "translate_file"):
        raise OptionError(f"translator must be an inkhorn.Translator, not {type(translator).__name__}.")
    with span("ask", "request", "handle text"):
        content = text.encode(errors="replace") if isinstance(text, str) else text
        key = hashlib.sha256(content).digest(), type(text), name, encoding, source
        known, inquiry = _latest.get(model, (None, None))
        if inquiry is None or known != key:
            inquiry = Inquiry(await read_outline(text, name, encoding, language=source))
            _latest[model] = key, inquiry
        async with open_questions(model, inquiry, translator) as answer:
            await inquiry.outline.warn_of_unread(UNSEARCHED, on_warning)
            return await answer(question, on_progress, on_warning)


def check_question(question: str) -> None:
    check_type("question", question, str, "a string")
    if not any(map(str.isalnum, question)):
        raise OptionError("The question is empty. Ask one such as 'When is the rent due?'")
    if len(question) > _LONGEST_QUESTION:
        raise OptionError(
            f"The question has {len(question):,} characters, and the limit is {_LONGEST_QUESTION}. "
            "Ask one thing at a time, and give the document before the question."
        )


@asynccontextmanager
async def open_questions(
    model: Model, inquiry: Inquiry, translator: "Translator | None"
) -> AsyncIterator[Callable[[str, OnProgress | None, OnWarning | None], Awaitable[Answer]]]:
    """Gives what answers a question. A model that it loads for translating stays until the end."""
    opened = AsyncExitStack()
    chosen: dict[bool, Translator] = {}

    async def translate(text: str, source: str, to: str) -> str:
        from inkhorn.tasks.translation.translator import Translator

        # Out of English only a few words are translated, for which no further model is worth loading.
        is_own = source == "en" or find_direction(model.manifest, source, to) is not None
        if is_own not in chosen:
            own = Translator([model] if is_own else None)
            chosen[is_own] = translator or await opened.enter_async_context(own)
        return await translate_quietly(chosen[is_own], text, source, to)

    async def answer(question: str, on_progress: OnProgress | None, on_warning: OnWarning | None) -> Answer:
        found = await find_answer(model, inquiry, question, translate, on_progress, on_warning)
        if found is None:
            return Answer()
        return Answer(found.text, quoted(found.sentences), found.main.place, inquiry.english_quote(found))

    async with opened:
        yield answer


async def translate_quietly(translator: "Translator", text: str, source: str, to: str) -> str:
    """The quote is the document's own, so a doubt about its translation is no news to the asker."""
    return (await translator.translate(text, to, source=source, on_warning=lambda warning: None)).text


async def find_answer(
    model: Model,
    inquiry: Inquiry,
    question: str,
    translate: Translate,
    on_progress: OnProgress | None,
    on_warning: OnWarning | None,
) -> Finding | None:
    reader = await open_reader(model)
    finding = await inquiry.answer(reader, question, translate, on_progress)
    remarks = []
    if finding and finding.rows_left_out:
        count = MOST_ROWS + finding.rows_left_out
        remarks.append(f"{count:,} rows match, of which these are the first {MOST_ROWS}.")
    if finding and not reader.is_trained:
        remarks.append(
            f"{model.manifest.name} answers even where a text does not say. flan-t5-base knows better."
        )
    if not finding and inquiry.outline.language != "en":
        language = english_name(inquiry.outline.language)
        remarks.append(f"It was read in translation, which may miss things. Try its own {language} words.")
    for remark in remarks:
        await warn(on_warning, RemarkWarning(1, remark))
    await notify(on_progress, Progress(1, 1))
    return finding
