"""Ways to state a fact that models take word for word, such as "every other day", put plainly."""

import re
from functools import cache, lru_cache

from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.reading import in_digits, read_facts


@lru_cache(1024)
def put_plainly(sentence: str, language: Language) -> str:
    """What the model is asked, and what its answer is compared with. A second call changes nothing."""
    table = language.numbers
    for pattern, plain in _idioms(language):
        for found in reversed([*pattern.finditer(sentence)]):
            text = found.expand(plain)
            text = text[0].upper() + text[1:] if found.start() == 0 and sentence[0].isupper() else text
            sentence = sentence[: found.start()] + text + sentence[found.end() :]
    if table.before_negative and table.minus in sentence:
        for fact in reversed(read_facts(sentence, language)):
            start, end = fact.span
            sign = re.compile(table.before_negative).search(sentence, max(0, start - 20), start)
            if sign and fact.kind == "number" and sentence[start].isalnum() and not fact.is_ordinal:
                number = in_digits(fact, sentence, language) if sentence[start].isalpha() else None
                kept = sentence[:start].removesuffix(f"{table.minus} ")
                sentence = f"{kept}-{number or sentence[start:end]}{sentence[end:]}"
    return _with_days_in_digits(sentence, language)


def _with_days_in_digits(sentence: str, language: Language) -> str:
    """Of "the second of May", a model makes the second month."""
    if not (pattern := language.clock.spelled_day):
        return sentence
    starts = {found.start() for found in re.finditer(pattern, sentence)}
    for fact in reversed(read_facts(sentence, language)) if starts else ():
        start, end = fact.span
        if fact.is_ordinal and start in starts:
            sentence = sentence[:start] + in_digits(fact, sentence, language) + sentence[end:]
    return sentence


@cache
def _idioms(language: Language) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(rf"\b(?:{pattern})(?!\w)"), plain) for pattern, plain in language.numbers.idioms]
