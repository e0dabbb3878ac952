"""The article before a word that was put into a translation."""

import re
from collections.abc import Iterable, Sequence

from inkhorn.documents.text.protection import Span
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.leg import Leg

_LEAST_GAIN = 1.0  # of log-probability, for another article to replace the one that the model wrote


async def fit_articles(
    leg: Leg, prompt: Sequence[int], text: str, words: Iterable[Span], *, were_seen: bool = False
) -> str:
    """The model wrote each article before the word. Now it is asked which one suits the whole sentence.

    Words that it never saw in its source surprise it, so beside those another article must be clearly better.
    """
    least_gain = 0 if were_seen else _LEAST_GAIN
    inflection = find_language(leg.to).inflection
    forms = [(article, group) for group in inflection.articles for article in group]
    for start, end in sorted(words, reverse=True):
        before, word = text[:start].lower().replace("’", "'"), text[start:end]
        fitting = (each for each in forms if before.endswith(each[0]) and re.search(rf"\b{each[0]}$", before))
        article, group = max(fitting, key=lambda each: len(each[0]), default=("", ()))
        rules = [allowed for shape, allowed in inflection.agreement if re.search(shape, word)]
        choices = [each for each in group if all(re.search(allowed, each) for allowed in rules)]
        if not choices:
            continue
        opening, scores = text[: start - len(article)], {}
        for other in choices:
            spelled = other.capitalize() if text[len(opening)].isupper() else other
            sentence = opening + spelled + text[start:]
            score = await leg.model.score(prompt, sentence) if len(choices) > 1 else []
            scores[spelled] = sum(score) + least_gain * (other == article)
        text = opening + max(scores, key=scores.__getitem__) + text[start:]
    return text
