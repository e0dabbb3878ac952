"""Ways to state a fact that models take word for word, such as "every other day", put plainly."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise

from inkhorn.languages.cldr import notation
from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.notation import write_quantity
from inkhorn.tasks.translation.facts.reading import in_digits, read_facts
from inkhorn.tasks.translation.facts.units import CURRENCIES

_OUNCES = 16  # in a pound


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
    return _with_days_in_digits(_with_prices_in_digits(sentence, language), language)


def _with_prices_in_digits(sentence: str, language: Language) -> str:
    """A model takes "twelve pounds fifty" for two numbers."""
    for whole, cents in reversed([*pairwise(read_facts(sentence, language))]):
        symbol = CURRENCIES.get("GBP" if whole.unit == "pound" else whole.unit or "")
        if not (symbol and isinstance(whole.value, Decimal) and isinstance(cents.value, Decimal)):
            continue
        (start, middle), end = whole.span, cents.span[1]
        fewest = _OUNCES if whole.unit == "pound" else 10  # a baby weighs "seven pounds ten"
        is_bare = sentence[middle:end] == " " + sentence[slice(*cents.numeral)] and not cents.is_ordinal
        is_named = start == whole.numeral[0] and sentence[middle - 1].isalpha() and whole.scale == 1
        is_price = is_bare and is_named and whole.value % 1 == 0 and cents.value in range(fewest, 100)
        after = re.compile(rf"[.,;!?)]|$| (?:{language.numbers.after_price or '(?!)'})\b")
        if is_price and after.match(sentence, end) and (known := notation(language.code)):
            price = Decimal(f"{whole.value:.0f}.{cents.value:.0f}")
            digits = write_quantity(price, language, is_grouped=True)
            written = symbol + digits if known.is_currency_first else f"{digits} {symbol}"
            sentence = sentence[:start] + written + sentence[end:]
    return sentence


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
