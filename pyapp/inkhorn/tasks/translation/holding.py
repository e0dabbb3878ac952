"""Make a glossary's terms hold in a translation that lacks them, and keep the sentence around them whole.

Their translations are written into the source: a model copies a word of the target language, and builds the
sentence to suit it. A term that it changes even so goes behind a stand-in. But a foreign word can also
confuse it, so its first wording competes too, with the terms in the place of its own words for them.

On a route of two legs, the second model would translate such a word again, so there only stand-ins serve.
"""

import re
from collections.abc import Collection, Sequence

from inkhorn.documents.text.alignment import Pair
from inkhorn.documents.text.protection import Span, stand_ins
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.alignment import SentencePair, align
from inkhorn.tasks.translation.articles import fit_articles
from inkhorn.tasks.translation.cache import Outcome, SentenceCache
from inkhorn.tasks.translation.glossary import Occurrence
from inkhorn.tasks.translation.leg import DraftFor, Leg
from inkhorn.tasks.translation.route import Route
from inkhorn.tasks.translation.terms import Terms


async def hold_terms(
    route: Route, own: Sequence[tuple[Terms, Outcome]], draft_for: DraftFor, cache: SentenceCache
) -> list[Outcome]:
    """For each sentence, a translation that has its terms. If none is found, the model's own."""
    if len(route.legs) > 1:
        return await _carry_through(route, own, draft_for, cache)
    leg = route.last
    outcomes = await _reword(leg, own, draft_for)
    rivals = [
        index
        for index, ((_, first), second) in enumerate(zip(own, outcomes, strict=True))
        if first.level in ("ok", "unsure") and second is not first and second.confidence and leg.aligns_words
    ]
    pairs = [SentencePair(own[index][0].sentence, own[index][1].text or "") for index in rivals]
    for index, alignment in zip(rivals, await align([leg], pairs), strict=True):
        (terms, first), second = own[index], outcomes[index].text or ""
        text = _substituted(terms, first.text or "", alignment.pairs())
        if text and _without_articles(text, leg.to) != _without_articles(second, leg.to):
            text = await _with_articles(leg, terms, text, were_seen=False)
            if await _score(leg, terms, text) > await _score(leg, terms, second):
                outcomes[index] = first._replace(text=text, token_ids=(), logprobs=None)
    return outcomes


async def _carry_through(
    route: Route, own: Sequence[tuple[Terms, Outcome]], draft_for: DraftFor, cache: SentenceCache
) -> list[Outcome]:
    wordings = [terms.wording(terms.occurrences) for terms, _ in own]
    found = {wording: Outcome(wording) for wording, _ in wordings if _is_only_terms(wording)}

    async def keep(sentence: str, outcome: Outcome) -> None:
        found[sentence] = outcome

    asked = dict.fromkeys(wording for wording, _ in wordings if wording not in found)
    await route.translate(list(asked), draft_for, None, keep, cache)
    outcomes = []
    for (terms, first), (wording, meanings) in zip(own, wordings, strict=True):
        second = found[wording]
        text = second.text and terms.reveal(second.text, meanings)
        if not text or terms.missing(text):
            outcomes.append(first)
            continue
        pivot = second.pivot and second.pivot._replace(text=terms.reveal(second.pivot.text, meanings))
        if pivot:
            words = (span for spans in terms.spans(text).values() for span in spans)
            text = await fit_articles(route.last, route.last.prompt(pivot.text), text, words)
        outcomes.append(second._replace(text=text, token_ids=(), logprobs=None, pivot=pivot))
    return outcomes


def _is_only_terms(wording: str) -> bool:
    """As a heading or a cell may be."""
    return not any(map(str.isalpha, re.sub(r"X\d+", "", wording)))


def _substituted(terms: Terms, text: str, pairs: Sequence[Pair]) -> str | None:
    """The model's own wording, with each term in the place of its word for it."""
    places = {_own_words(text, pairs, each[:2], terms.language): each for each in terms.missing(text)}
    for (start, end), each in sorted(((span, each) for span, each in places.items() if span), reverse=True):
        text = text[:start] + terms.form(each) + text[end:]
    text = terms.reveal(text, {})
    return None if terms.missing(text) or stand_ins(text) != stand_ins(terms.sentence) else text


def _articles(language: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(map(" ".join, find_language(language).inflection.articles))))


def _without_articles(text: str, language: str) -> list[str]:
    """But for how many there are."""
    articles = _articles(language)
    return ["" if word in articles else word for word in re.findall(r"\w+", text.lower())]


async def _with_articles(leg: Leg, terms: Terms, text: str, *, were_seen: bool) -> str:
    words = (span for spans in terms.spans(text).values() for span in spans)
    return await fit_articles(leg, leg.prompt(terms.spelled_wording(leg)), text, words, were_seen=were_seen)


async def _score(leg: Leg, terms: Terms, text: str) -> float:
    """Each source favours the wording that came from it, so both are asked."""
    sources = terms.sentence, terms.spelled_wording(leg)
    return sum([sum(await leg.model.score(leg.prompt(source), text)) for source in sources])


async def _reword(leg: Leg, own: Sequence[tuple[Terms, Outcome]], draft_for: DraftFor) -> list[Outcome]:
    outcomes = [outcome for _, outcome in own]
    unknown, encode = leg.model.tokenizer.unknown_id, leg.model.tokenizer.encode
    hidden: dict[int, set[Occurrence]] = {}
    for index, (terms, _) in enumerate(own):
        bare, meanings = terms.wording(terms.occurrences)
        if _is_only_terms(bare):
            outcomes[index] = Outcome(terms.reveal(bare, meanings))
        else:
            hidden[index] = {each for each in terms.occurrences if unknown in encode(terms.form(each))}
    while hidden:
        wordings = {index: own[index][0].wording(each) for index, each in hidden.items()}
        last = {wordings[index][0] for index, each in hidden.items() if each >= {*own[index][0].occurrences}}
        found = await _translate(leg, [wording for wording, _ in wordings.values()], last, draft_for)
        for index, (wording, meanings) in wordings.items():
            terms, outcome = own[index][0], found.get(wording, Outcome(None))
            text = outcome.text and terms.reveal(outcome.text, meanings)
            missing = {*terms.missing(text)}
            if text and not missing:
                text = await _with_articles(leg, terms, text, were_seen=not meanings)
                changed = outcome._replace(text=text, token_ids=(), logprobs=None)
                outcomes[index] = outcome if text == outcome.text else changed
            if not missing or wording in last:
                del hidden[index]
            else:
                hidden[index] |= missing - hidden[index] or {*terms.occurrences}
    return outcomes


async def _translate(
    leg: Leg, sentences: Sequence[str], last: Collection[str], draft_for: DraftFor
) -> dict[str, Outcome]:
    """A sentence that fails the checks is tried again only if this is its `last` wording."""
    found: dict[str, Outcome] = {}

    async def keep(sentence: str, outcome: Outcome) -> None:
        found[sentence] = outcome

    failed = await leg.translate(list(dict.fromkeys(sentences)), draft_for, None, keep)
    await leg.retry({each: failed[each] for each in failed if each in last}, draft_for, keep)
    return found


def _own_words(text: str, pairs: Sequence[Pair], term: Span, language: str) -> Span | None:
    """What renders `term` and nothing else, less its article. None if that is scattered, or in a compound."""
    articles = _articles(language)
    inside = {there for here, there in pairs if term[0] <= here[0] < term[1]}
    words = sorted(
        each
        for each in inside
        if re.match(r"\w", word := text[slice(*each)]) and word.lower() not in articles
    )
    if not words:
        return None
    start, end = words[0][0], words[-1][1]
    between = (pair for pair in pairs if pair[1][0] < end and start < pair[1][1])
    is_own = all(term[0] <= here[0] < term[1] for here, _ in between)
    return (start, end) if is_own and len(text[start:end].split()) <= 2 * len(words) - 1 else None
