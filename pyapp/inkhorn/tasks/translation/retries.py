"""Other ways to put a sentence to a model, when the plain one has failed."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.carrying import Carrier
from inkhorn.tasks.translation.facts.fact import Fact
from inkhorn.tasks.translation.facts.idioms import put_plainly
from inkhorn.tasks.translation.facts.reading import read_facts

IN_PIECES = "pieces"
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


def _as_addresses(sentence: str) -> Rewording:
    """FLAN-T5 takes a bare stand-in for a blank to fill, but copies one that looks like what it hides."""
    marked = re.sub(r"X(\d+)", r"www.x\1.com", sentence)
    return Rewording([marked], lambda texts: re.sub(r"(?i)www\.x(\d+)\.com", r"X\1", texts[0]))


def _as_dialogue(sentence: str) -> Rewording:
    return Rewording([f"- {sentence}"], lambda texts: texts[0].lstrip("-–— "))


def _bracketed(sentence: str) -> Rewording:
    """Another form of stand-in, for one that the model dropped."""
    if "[" in sentence:
        return _unchanged(sentence)
    marked = re.sub(r"X(\d+)", r"[\1]", sentence)
    return Rewording([marked], lambda texts: re.sub(r"\[(\d+)\]", r"X\1", texts[0]))


def _in_pieces(sentence: str) -> Rewording:
    """Only the words between the stand-ins, for a model that does not copy them."""
    pieces = re.split(r"((?:(?<!\W)\W++)?(?:X\d+[^\w¿¡]*)+)", sentence)
    places = [place for place in range(0, len(pieces), 2) if any(map(str.isalpha, pieces[place]))]
    if len(pieces) == 1 or not places:
        return _unchanged(sentence)

    def join(texts: Sequence[str]) -> str:
        joined = list(pieces)
        for place, text in zip(places, texts, strict=True):
            joined[place] = text if ends_sentence(pieces[place]) else text.rstrip(".。")
        return "".join(joined)

    return Rewording([pieces[place] for place in places], join)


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


def rewordings(
    sentence: str,
    failed: Collection[Fact],
    carrier: Carrier,
    language: Language,
    *,
    had_unknown_token: bool,
    loses_stand_ins: bool,
) -> Iterator[Rewording]:
    """In the order to try them. `failed` has the facts that the first attempt did not carry."""
    facts = read_facts(put_plainly(sentence, language), language)
    names = ["spelled"] * had_unknown_token + ["bracketed", IN_PIECES] * loses_stand_ins
    # The word for one is mostly lost along with another fact, and comes back with it.
    for chosen in ([fact for fact in failed if fact.value != 1 or fact.unit], failed):
        names += [" ".join(["facts", *(str(facts.index(fact)) for fact in chosen)])] if chosen else []
    if language.code != "en":  # there, "facts" has tried the target's own words
        names += [name.replace("facts", "hidden") for name in names if name.startswith("facts")][-1:]
    names += ["clauses"] * bool(failed) + ["bracketed", "quoted", "dialogue", "addresses", "clauses"]
    tried = [[carrier.wording(sentence).text]]
    for name in names:
        way = named_rewording(name, sentence, carrier, language)
        if way.forbids_unknown or way.parts not in tried:
            tried.append(way.parts)
            yield way


def named_rewording(name: str, sentence: str, carrier: Carrier, language: Language) -> Rewording:
    """A name is one of the ways below, or "facts" or "hidden" and the numbers of those to put more safely."""
    kind, *numbers = name.split()
    facts = read_facts(put_plainly(sentence, language), language)
    failed = [fact for place, fact in enumerate(facts) if str(place) in numbers]
    wording = carrier.wording(sentence, failed, hides=kind == "hidden")
    ways: dict[str, Callable[[str], Rewording]] = {
        "bracketed": _bracketed,
        IN_PIECES: _in_pieces,
        "quoted": _quoted,
        "dialogue": _as_dialogue,
        "addresses": _as_addresses,
        "clauses": lambda text: _by_clause(text, language),
    }
    way = ways.get(kind, _unchanged)(wording.text)
    # With the unknown token forbidden, a model finds another word.
    return Rewording(way.parts, lambda texts: wording.finish(way.join(texts)), kind == "spelled", name)
