"""The glossary and the corrections. The page stores them, and sends each as a JSON array of pairs.

Handlers answer with a change for the page to make: the entries to `add`, and the sources to `remove`.
"""

import json
from collections.abc import Iterable
from typing import Literal

from inkhorn.app.page.files import without_flags
from inkhorn.documents.text.passage import Passage
from inkhorn.errors import DocumentError, EncodingError, OptionError
from inkhorn.tasks.translation.entries import entry_fault, one_line
from inkhorn.tasks.translation.glossary import term_fault
from inkhorn.tasks.translation.memory import Memory, memory_key

Book = Literal["glossary", "corrections"]


def sources_of(kept: str, sentences: Iterable[str]) -> list[str]:
    """Under which the kept corrections have these sentences, however they are spaced or quoted."""
    keys = set(map(memory_key, sentences))
    return [source for source, _ in json.loads(kept) if memory_key(source) in keys]


def check_correction(source: str, text: str) -> tuple[str, str]:
    entry = one_line(source), one_line(text)
    if not entry[1]:
        raise OptionError("A correction cannot be empty. Write the sentence, or press Cancel.")
    if fault := entry_fault(*entry):
        raise OptionError(f"This correction {fault}")
    return entry


async def check_term(emit: object, term: str, translation: str) -> tuple[str, str]:
    entry = one_line(term), one_line(translation)
    if not all(entry):
        raise OptionError("Fill in both the term and its translation.")
    if fault := entry_fault(*entry) or term_fault(*entry):
        raise OptionError(f"This term {fault}")
    return entry


async def read(emit: object, book: Book, pair: str, kept: str, name: str, data: bytes) -> dict[str, object]:
    from inkhorn.tasks.translation.review import read_glossary, read_memory

    source, to = pair.split(">")
    try:
        entries = await (read_glossary if book == "glossary" else read_memory)(data, source=source, to=to)
    except DocumentError as error:
        advice = " Save it as UTF-8." if isinstance(error, EncodingError) else ""
        raise DocumentError(f"Nothing was imported from {name}. {without_flags(error)}{advice}") from error
    if not entries:
        raise DocumentError(f"{name} has no entries. Each row needs a text and its translation.")
    if not isinstance(entries, Memory):
        return {"add": list(entries.items()), "marked": 0}
    # The page keeps no level, so a translation that the file still marks would pass for a correct one.
    recalled = {source: entries.recall(Passage(source)) for source in entries}
    add = {source: each.text for source, each in recalled.items() if each and each.level == "ok"}
    return {"add": list(add.items()), "remove": sources_of(kept, add), "marked": len(entries) - len(add)}


async def write(emit: object, book: Book, pair: str, kept: str, name: str) -> bytes:
    from inkhorn.tasks.translation.review import write_glossary, write_memory

    source, to = pair.split(">")
    entries = dict(json.loads(kept))
    return (
        write_glossary(entries) if book == "glossary" else write_memory(entries, name, source=source, to=to)
    )
