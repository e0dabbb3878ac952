"""What a language's table may hold. A rule whose entry is empty does not apply to that language."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Language:
    code: str
    name: str = ""  # in English
    # The small words that it cannot do without: those that only it has, and those that others have too.
    own_function_words: tuple[str, ...] = ()
    shared_function_words: tuple[str, ...] = ()
    conjunctions: tuple[str, ...] = ()  # those that start a clause which can stand alone
    minus: str = ""
    currency_words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # beside the usual name
    # Letters that vocabularies lack, by their context. "_" is the gap, and the first pattern to fit fills it.
    rare_letters: tuple[tuple[str, str], ...] = ()
