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
    """The model wrote each article before it had the word. Now it is asked which one goes with it.

    If the words `were_seen` in its source, it knows no more now than then, unless a rule narrows the choice.
    """
    inflection = find_language(leg.to).inflection
    forms = [(article, group) for group in inflection.articles for article in group]
    for start, end in sorted(words, reverse=True):
        before, word = text[:start].lower().replace("’", "'"), text[start:end]
        fitting = (each for each in forms if before.endswith(each[0]) and re.search(rf"\b{each[0]}$", before))
        article, group = max(fitting, key=lambda each: len(each[0]), default=("", ()))
        rules = [allowed for shape, allowed in inflection.agreement if re.search(shape, word)]
        choices = [each for each in group if all(re.search(allowed, each) for allowed in rules)]
        if not choices or (were_seen and not rules):
            continue
        opening, scores = text[: start - len(article)], {}
        for other in choices:
            spelled = other.capitalize() if text[len(opening)].isupper() else other
            score = await leg.model.score(prompt, opening + spelled + word) if len(choices) > 1 else []
            scores[spelled] = sum(score) + _LEAST_GAIN * (other == article)
        text = opening + max(scores, key=scores.__getitem__) + text[start:]
    return text
