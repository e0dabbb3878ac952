"""Whether the text says what a sentence of a model's summary says.

Small models mostly copy, and go wrong where they splice. So a sentence counts as supported only if one
sentence of the text has its words in their order. A true sentence in other words is marked too.
"""

import re
import unicodedata
from difflib import SequenceMatcher

from inkhorn.languages.discourse import cue, discourse_of
from inkhorn.languages.tables import find_language
from inkhorn.tasks.reading.context import Context
from inkhorn.tasks.reading.outline import Outline, Sentence
from inkhorn.tasks.reading.terms import terms_of

_MOST_CONTEXT = 8
_LEAST_IN_ORDER = 0.85


class Support:
    """Gets a summary's sentences in turn, since "it" in one means what the one before has named."""

    def __init__(self, outline: Outline) -> None:
        self._sentences, self._language = outline.sentences, outline.language
        self._discourse = discourse_of(outline.language)
        self._negation = cue(find_language(outline.language).negation, whole=True)
        self._context = Context(outline)
        self._terms = [self._main_terms(each.labelled) for each in outline.sentences]
        self._previous: Sentence | None = None

    def check(self, text: str) -> tuple[Sentence | None, str | None]:
        """The nearest sentence of the source, and why it does not support `text`, if it does not."""
        own = self._main_terms(text)
        wanted = set(own)
        if not wanted:
            return None, None
        nearest = max(self._sentences, key=lambda each: len(wanted.intersection(self._terms[each.index])))
        doubt = self._doubt(text.lower(), own, nearest)
        self._previous = nearest
        return (nearest if wanted.intersection(self._terms[nearest.index]) else None), doubt

    def _doubt(self, text: str, own: list[str], source: Sentence) -> str | None:
        words, said, terms = self._discourse, source.text.lower(), self._terms[source.index]
        around = self._context.around(source.index, _MOST_CONTEXT) or [source.index]
        earlier = [term for index in around if index < source.index for term in self._terms[index]]
        borrowed = [term for term in own if term not in terms]
        kept = [term for term in own if term in terms]
        in_order = sum(each.size for each in SequenceMatcher(None, kept, terms, False).get_matching_blocks())
        # Only the subject may come from the sentence that a pronoun points to.
        is_spliced = borrowed != own[: len(borrowed)] or not set(borrowed) <= set(
            earlier[: len(borrowed) + 2]
        )
        if is_spliced or len(borrowed) > len(kept) or in_order < _LEAST_IN_ORDER * len(kept):
            return "no sentence of the text says this"
        if bool(self._negation.search(text)) != bool(self._negation.search(said)):
            return "only one of this and the text's sentence is negative"
        condition = cue(words.condition, whole=True)
        if condition.search(said) and not condition.search(text):
            return "the text says this only with a condition"
        after = self._sentences[source.index + 1 : source.index + 2]
        is_denied = any(cue(words.denial).match(each.text.lower()) for each in after)
        for pattern in (words.claim, words.proposal):
            if (cue(pattern).search(said) or (is_denied and pattern is words.claim)) and not cue(
                pattern
            ).search(text):
                return "the text only reports this, as a claim or a proposal"
        follows = self._previous is not None and self._previous.index in around
        if earlier and not borrowed and not follows and self._previous is not None:
            return "in the text, this follows another sentence, and may be about someone else"
        return None

    def _main_terms(self, text: str) -> list[str]:
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))  # as the model reads it
        terms = terms_of(plain, self._language)
        return [term for term in terms if len(term) > 3 or not (term.isalpha() and term.isascii())]
