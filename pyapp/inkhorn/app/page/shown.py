"""The translation that the page shows. The page numbers its inputs, and can ask about the latest one."""

from dataclasses import dataclass, field
from typing import Any

from inkhorn.api import Model
from inkhorn.errors import InkhornError
from inkhorn.tasks.translation.incremental import Alternative, IncrementalTranslator
from inkhorn.tasks.translation.segments import Bitext


@dataclass
class Shown:
    number: int
    model: str
    translator: IncrementalTranslator
    bitext: Bitext
    name: str
    language: str
    options: dict[str, Any]
    alternatives: dict[int, list[Alternative]] = field(default_factory=dict)

    def translator_on(self, model: Model) -> IncrementalTranslator:
        """Another tab's work may have released the model, which has then been loaded again."""
        if self.translator.model is not model:
            self.translator = IncrementalTranslator(model, self.translator.cache)
            self.bitext.route = self.translator.catalog.route(self.language, self.options)
        return self.translator


_shown: Shown | None = None


def show(shown: Shown) -> None:
    global _shown
    _shown = shown


def latest(number: int) -> Shown:
    if _shown is None or _shown.number != number:
        raise InkhornError("The engine no longer has this translation. Translate the text again.")
    return _shown


def utf16_length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
