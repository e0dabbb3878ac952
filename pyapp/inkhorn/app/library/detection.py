"""What the `LanguageDetector` of inkhorn.js runs."""

from inkhorn.languages.detection import UNKNOWN, rank_languages

_ENOUGH = 0.99  # of the confidence; the languages after that are noise
_LEAST_GUESS = 0.2  # below this, as for a word of many languages, even the best is mostly wrong
_LEAST_DOUBT = 2**-16


async def detect(emit: object, text: str) -> list[tuple[str, float]]:
    """As the draft has it: the languages that are likelier than "und", best first, and then "und"."""
    ranking = dict(rank_languages(text))
    unknown = max(ranking.pop(UNKNOWN), _LEAST_DOUBT)
    if max(ranking.values(), default=0) < max(_LEAST_GUESS, unknown):
        return [(UNKNOWN, 1.0)]
    results: list[tuple[str, float]] = []
    total = 0.0
    for code, probability in ranking.items():
        confidence = probability * (1 - 2 * _LEAST_DOUBT)
        if confidence <= unknown or total >= _ENOUGH:
            break
        results.append((code, confidence))
        total += confidence
    return [*results, (UNKNOWN, unknown)]
