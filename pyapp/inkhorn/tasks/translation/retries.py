"""Other ways to put a sentence to a model, when the plain one has failed."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.languages.language import Language

_QUOTES = '"“”„«» '


class Rewording(NamedTuple):
    parts: list[str]
    join: Callable[[Sequence[str]], str]
    forbids_unknown: bool = False
    name: str = ""


def _unchanged(sentence: str) -> Rewording:
    return Rewording([sentence], " ".join)


def _quoted(sentence: str) -> Rewording:
    """As reported speech, a sentence looks like the news that the model learned to translate."""
    core = sentence.strip(_QUOTES)
    opening, closing = sentence.split(core, 1)
    stop = "" if ends_sentence(core) or core.endswith((",", ":", ";")) else "."

    def join(texts: Sequence[str]) -> str:
        text = re.sub(r"\s?[\"“”»]([.!?,])$", r"\1", texts[0]).strip(_QUOTES)
        if not re.search('["“”«»]', core):
            text = re.sub(r"\s?»|«\s?|[\"“”„]", "", text)
        return opening + text.removesuffix(stop) + closing

    return Rewording([f"“{core}{stop}”"], join)


def _as_dialogue(sentence: str) -> Rewording:
    return Rewording([f"- {sentence}"], lambda texts: texts[0].lstrip("-–— "))


def _bracketed(sentence: str) -> Rewording:
    """Another form of stand-in, for one that the model dropped."""
    if "[" in sentence:
        return _unchanged(sentence)
    marked = re.sub(r"X(\d+)", r"[\1]", sentence)
    return Rewording([marked], lambda texts: re.sub(r"\[(\d+)\]", r"X\1", texts[0]))


def _by_clause(sentence: str, language: Language) -> Rewording:
    """Two halves. A model that skips or loops in a long sentence rarely does so in a short one."""
    openers = "|".join(["[-–—]", *language.conjunctions])
    pauses = re.finditer(rf"(?<=[,;:.!?])\s+|\s+(?=(?:{openers})\s)", sentence)
    breaks = [found for found in pauses if 8 < found.start() < len(sentence) - 8]
    if not breaks:
        return _unchanged(sentence)
    middle = min(breaks, key=lambda found: abs(2 * found.start() - len(sentence)))
    first, second = sentence[: middle.start()], sentence[middle.end() :]

    def join(texts: Sequence[str]) -> str:
        pause = first[-1] if first[-1] in ",;:" else ""
        return f"{texts[0] if ends_sentence(first) else texts[0].rstrip('.,;: ') + pause} {texts[1]}"

    return Rewording([first, second], join)


def rewordings(sentence: str, language: Language, *, had_unknown_token: bool) -> list[Rewording]:
    """In the order to try them. With the unknown token forbidden, a model finds another word."""
    ways = {
        "bracketed": _bracketed(sentence),
        "quoted": _quoted(sentence),
        "dialogue": _as_dialogue(sentence),
        "clauses": _by_clause(sentence, language),
    }
    spelled = [Rewording([sentence], " ".join, forbids_unknown=True, name="spelled")] * had_unknown_token
    return spelled + [way._replace(name=name) for name, way in ways.items() if way.parts != [sentence]]
