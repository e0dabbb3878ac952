"""The translation that the page shows. The page numbers its inputs, and can ask about the latest one."""

from dataclasses import dataclass, field
from typing import Any

from inkhorn.api import Model
from inkhorn.errors import InkhornError
from inkhorn.tasks.translation.cache import SentenceCache
from inkhorn.tasks.translation.incremental import Alternative, IncrementalTranslator
from inkhorn.tasks.translation.segments import Bitext


@dataclass
class Shown:
    number: int
    models: list[str]
    translator: IncrementalTranslator
    bitext: Bitext
    name: str
    language: str
    options: dict[str, Any]
    alternatives: dict[int, list[Alternative]] = field(default_factory=dict)

    def translator_on(self, models: list[Model]) -> IncrementalTranslator:
        """Another tab's work may have released a model, which has then been loaded again."""
        if self.translator.models != models:
            self.translator = IncrementalTranslator(models, self.translator.cache, self.translator.source)
            self.bitext.route = self.translator.route(self.language, self.options)
        return self.translator


_shown: Shown | None = None


def show(shown: Shown) -> None:
    global _shown
    _shown = shown


def translator_for(models: list[Model], source: str, cache: SentenceCache) -> IncrementalTranslator:
    """The latest input's if it fits, since that knows how a sentence read before the last keystroke."""
    last = _shown and _shown.translator
    if last and (last.models, last.source, last.cache) == (models, source, cache):
        return last
    return IncrementalTranslator(models, cache, source)


def latest(number: int) -> Shown:
    if _shown is None or _shown.number != number:
        raise InkhornError("The engine no longer has this translation. Translate the text again.")
    return _shown


def utf16_length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
