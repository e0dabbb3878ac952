"""What the `LanguageDetector` of inkhorn.js runs."""

from inkhorn.languages.detection import UNKNOWN, rank_languages
from inkhorn.languages.greetings import greeting_languages

_ENOUGH = 0.99  # of the confidence; the languages after that are noise
_GREETING = 0.8  # of the confidence, for the languages that have the text as a greeting
_LEAST_DOUBT = 2**-16


async def detect(emit: object, text: str) -> list[tuple[str, float]]:
    """As the draft has it: the languages that are likelier than "und", best first, and then "und"."""
    ranking = _rank(text)
    unknown = max(ranking.pop(UNKNOWN), _LEAST_DOUBT)
    if max(ranking.values(), default=0) <= unknown:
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


def _rank(text: str) -> dict[str, float]:
    ranking = dict(rank_languages(text))
    if codes := greeting_languages(text):
        ranking = {code: share * (1 - _GREETING) for code, share in ranking.items()}
        weights = [0.5**place for place in range(len(codes))]
        for code, weight in zip(codes, weights, strict=True):
            ranking[code] = ranking.get(code, 0) + _GREETING * weight / sum(weights)
    return dict(sorted(ranking.items(), key=lambda each: -each[1]))
