"""What an English question asks for, and how a model is best asked it."""

import re
from collections.abc import Callable
from functools import cache

from inkhorn.languages.everyday_words import ASKING_WORDS, LIGHT_WORDS, OPPOSITES, RELATED_WORDS, STATE_WORDS
from inkhorn.tasks.reading.terms import terms_of

_AUXILIARY = re.compile(
    r"\W*(?:am|is|are|was|were|do|does|did|has|have|had|can|cannot|could|may|might|must|shall|should|will"
    r"|would|won(?=['’]))(?:n?['’]t)?\b",
    re.IGNORECASE,
)
_WH = r"(?:wh(?:at|en(?! (?:i|we|you|the)\b)|ere|ich|o|om|ose|y)|how)\b"
_OPEN = re.compile(rf"(?:^|[,.] )\W*(?:(?:in|on|at|to|for|by|of) )?{_WH}|\b{_WH}\W*$", re.IGNORECASE)
_POLITE = re.compile(r"^(?:(?:can|could|would) you |please )*(?:tell me|do you know),? (?=wh|how)", re.I)
_FIRST_PERSON = re.compile(r"\b(?:(?P<verb>[Aa]m|[Dd]o|[Hh]ave|[Ww]as) )?(?P<who>[Ii]|me|[Mm]y)\b(?!['’.])")
_VERBS = {"am": ("are", "is"), "do": ("do", "does"), "have": ("have", "has"), "was": ("were", "was")}
_MONEY = r"[$€£¥₹]|\d\s?%|\d[.,]\d\d|\b(?:euro|dollar|pound|cent|franc|EUR|USD|GBP|CHF|million|percent)"
_PERIOD = r"\b(?:second|minute|hour|day|night|week|month|year|decade|centur)"
_MONTH = r"\b(?:jan|feb|march|apr|june|july|aug|sept|oct|nov|dec)"
_TIME = rf"{_PERIOD}|{_MONTH}|\d:\d\d|\d ?[ap]\.?m\b|\b[12]\d{{3}}|day\b"
_PERMISSION = r"\b(?:(?:may|can|not|no|cannot)\b|allow|permit|prohibit|forbid)"
_DEFINITION = r"\([^()]{0,30}\b{}\W*\)|^{}\W*:"  # as a contract names its parties
# How a question starts, and what a sentence that answers it mostly has.
_EXPECTED = {
    r"how much (?:is|are|was|were|do|does|did|will|would|must|should|can)\b": _MONEY,
    r"what .*\b(?:cost|price|fee)\b": _MONEY,
    r"when\b|by when\b|what (?:time|day|date|year)\b": _TIME,
    r"how (?:long|often|soon|much notice)\b": _PERIOD,
    r"(?:can|may|could) (?:i|we)\b|.*\b(?:allowed|permitted)\b": _PERMISSION,
    r"who (?:is|are) (?:the|my) (\w+)\W*$": _DEFINITION,
}
_COUNT = r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|\w+ed)\b"
# What a question asks for, and what the answer itself must have.
_FORMS = {
    r"^what\b.*\be-?mail address": "@",
    r"^what\b.*\b(?:phone|telephone|fax|mobile) number": r"\d.?\d.?\d",
    r"^(?:at )?what time (?:is|does|do|did|will|should|must)\b": (
        r"\d[:.h]\d\d|\d ?[ap]\.?m\b|clock|noon|night|morning|evening|dusk|dawn|half past|^\w+$"
    ),
    r"^how old\b": _COUNT,
}
_COMPOUND = re.compile(r"\b(?:the|my|our|a|an) (\w+) (\w+)\b", re.IGNORECASE)
_RELATED_WORTH = 0.99  # a word itself wins a tie with one that is related
_MINOR_WEIGHT = 0.3


class Question:
    def __init__(self, english: str, weigh: Callable[[str], float]) -> None:
        self.text = tidied(english)
        self.is_closed = is_closed(self.text)
        self.offers_choice = " or " in self.text and " or not" not in self.text
        self._related = subject_of(self.text, "en")
        # "Is the rent 900 euros?" is answered by any rent.
        self._minor = {
            each for each in self._related if is_light(each) or (self.is_closed and each[0].isdigit())
        }
        self._weights = {each: weigh(each) for each in self._related}
        self.has_subject = len(self._minor) < len(self._related)
        self._expected = next(
            (
                re.compile(pattern.replace("{}", "".join(found.groups())), re.IGNORECASE)
                for start, pattern in _EXPECTED.items()
                if (found := re.match(start, self.text, re.IGNORECASE))
            ),
            None,
        )

    def coverage(self, text: str, *, minor: bool = False) -> float:
        """The share of its words that `text` has, rare ones counting more. `minor` ones count a little."""
        terms, found, total = set(terms_of(text, "en")), 0.0, 0.0
        for term, weight in self._weights.items():
            weight *= _MINOR_WEIGHT * minor if term in self._minor else 1
            total += weight
            found += weight * (
                term in terms or _RELATED_WORTH * bool(terms.intersection(self._related[term]))
            )
        return found / total if total else 1

    def fit(self, sentence: str) -> float:
        """How much it looks like the answer: by its words, and by having an amount for "how much"."""
        is_of_kind = bool(self._expected and self._expected.search(sentence))
        return self.coverage(sentence, minor=True) * (1 + 0.5 * is_of_kind)

    def is_of_another(self, text: str) -> bool:
        """Whether it asks for "the pet deposit", and `text` has only a deposit."""
        terms = set(terms_of(text, "en"))
        for found in _COMPOUND.finditer(self.text):
            pair = [each for each in terms_of(" ".join(found.groups()), "en") if each in self._related]
            has = [bool(terms.intersection([each, *self._related[each]])) for each in pair]
            if has == [False, True] and pair[0] not in self._minor:
                return True
        return False

    def is_opposite_of(self, text: str) -> bool:
        """Whether it asks when something ends, and `text` says only when it begins."""
        own, terms = set(self._related), set(terms_of(text, "en"))
        for line in OPPOSITES.strip().splitlines():
            sides = [stems_of(each) for each in line.split("|")]
            if {(bool(own & each), bool(terms & each)) for each in sides} == {(True, False), (False, True)}:
                return True
        return False

    def admits(self, answer: str) -> bool:
        """A street is no e-mail address, and a date is no time of day."""
        forms = (form for start, form in _FORMS.items() if re.search(start, self.text, re.IGNORECASE))
        return all(re.search(form, answer, re.IGNORECASE) for form in forms) and not self._is_repeated_by(
            answer
        )

    def asks_state_beyond(self, text: str) -> bool:
        return bool(stems_of(STATE_WORDS).intersection(self._related).difference(terms_of(text, "en")))

    def has_object_in(self, text: str) -> bool:
        """Whether `text` has the last word, as "uniform" of "Must they wear uniform?"."""
        word = "".join(re.findall(r"\w+", self.text)[-1:])
        term = "".join(terms_of(word, "en"))
        is_object = term in self._related and term not in self._minor and not word.endswith("ed")
        return is_object and term in terms_of(text, "en")

    def _is_repeated_by(self, answer: str) -> bool:
        """As "the plumber" repeats "What is the plumber's name?"."""
        own = set(terms_of(answer, "en")) - stems_of(ASKING_WORDS)
        return bool(own) and own <= set(self._related) and not self.offers_choice

    def wants_holder_of_role(self) -> bool:
        """Asked who the plumber is, a model names whoever the text names."""
        return bool(re.match(r"Who (?:is|was|are|were) |.*['’]s name\b|.*\bname of\b", self.text))

    def wants_unit(self) -> bool:
        return bool(re.match(r"How (?:big|large|long|far|high|tall|wide|heavy|often)\b", self.text))


def tidied(question: str) -> str:
    """As the questions were written that models learnt from: "who pays" becomes "Who pays?"."""
    question = _POLITE.sub("", " ".join(question.split()))
    return question[:1].upper() + question[1:] + "?" * question[-1:].isalnum()


def is_closed(question: str) -> bool:
    """Whether yes or no answers it."""
    clauses = re.split(r"[,.] ", question)
    return any(map(_AUXILIARY.match, (clauses[0], clauses[-1]))) and not _OPEN.search(question)


def readdressed(question: str, party: str | None) -> str:
    """With "I" as the document calls its reader: "you", or a `party` such as "Tenant"."""

    def replace(found: re.Match[str]) -> str:
        if found["who"] == "I" and re.search(r"\w [A-Z]\w+ $", question[: found.start()]):
            return found[0]  # World War I
        verb = f"{_VERBS[found['verb'].lower()][bool(party)]} " if found["verb"] else ""
        if found["who"].lower() == "my":
            return found[0][:-2] + ("the" if party else "your")
        return verb + (f"the {party}" if party else "you")

    return tidied(_FIRST_PERSON.sub(replace, question))


def subject_of(question: str, language: str) -> dict[str, list[str]]:
    """The stems that say what a question is about, each with others that may stand for it."""
    terms = terms_of(question, language)
    if language != "en":
        return {term: [] for term in terms}
    return {term: _related().get(term, []) for term in terms if term not in stems_of(ASKING_WORDS)}


def is_light(term: str) -> bool:
    return term in stems_of(LIGHT_WORDS) or term in stems_of(STATE_WORDS)


@cache
def stems_of(words: str) -> frozenset[str]:
    return frozenset(terms_of(words, "en"))


@cache
def _related() -> dict[str, list[str]]:
    related: dict[str, list[str]] = {}
    for line in RELATED_WORDS.splitlines():
        general, stems = terms_of(line.partition(":")[0], "en"), terms_of(line, "en")
        for stem in stems:
            others = stems if stem in general else general
            related.setdefault(stem, []).extend(each for each in others if each != stem)
    return related
