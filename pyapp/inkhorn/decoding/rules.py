"""transformers' logits processors that ban, force or penalise tokens, in its order."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from inkhorn.decoding.settings import Phrase, Settings
from inkhorn.decoding.words import BannedWords, Vocabulary, banned_phrases
from inkhorn.model.interface import Floats

if TYPE_CHECKING:
    from inkhorn.decoding.job import Request


class Rules:
    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        self._settings = settings
        self._words = BannedWords(settings.bad_words, vocabulary) if settings.bad_words else None
        self._suppressed = np.array(settings.suppress_tokens, np.intp)
        self._suppressed_set = frozenset(settings.suppress_tokens)
        self._endings: dict[Phrase, list[int]] = {}  # a bad phrase without its last token -> last tokens
        for phrase in banned_phrases(settings, vocabulary.tokenizer):
            if len(phrase) > 1 or phrase[0] not in settings.eos_token_id:
                self._endings.setdefault(phrase[:-1], []).append(phrase[-1])
        self._lead_lengths = sorted({len(lead) for lead in self._endings})
        self.active = bool(
            self._endings
            or self._words
            or settings.suppress_tokens
            or settings.repetition_penalty != 1
            or settings.no_repeat_ngram_size
            or settings.min_length
            or settings.min_new_tokens
            or settings.forced_bos_token_id is not None
            or settings.forced_eos_token_id
        )

    def apply(self, request: "Request", written: Phrase, scores: Floats) -> None:  # [vocab], in place
        if not self.active:
            return
        if (penalty := self._settings.repetition_penalty) != 1:
            seen = np.fromiter({*request.prefix, *written}, np.intp)
            scores[seen] = np.where(scores[seen] < 0, scores[seen] * penalty, scores[seen] / penalty)
        if banned := self._banned(request, written):
            scores[banned] = -np.inf
        if forced := self._forced(request, written):
            scores[:] = -np.inf
            scores[list(forced)] = 0
        scores[self._suppressed] = -np.inf

    def allow(self, request: "Request", written: Phrase, token: int) -> bool:
        """Whether the model's best token is still the best under the rules, a repetition penalty aside."""
        if not self.active:
            return True
        if token in self._suppressed_set:
            return False
        if forced := self._forced(request, written):
            return token == min(forced)
        return token not in self._banned(request, written)

    def _banned(self, request: "Request", written: Phrase) -> list[int]:
        sequence = request.prefix + written
        banned = _repeats(sequence, self._settings.no_repeat_ngram_size)
        for length in self._lead_lengths:
            # transformers passes over a phrase that is longer than the sequence, even by its last token only.
            if length < len(sequence):
                banned += self._endings.get(sequence[len(sequence) - length :], ())
        if self._words:
            banned += self._words.completions(written)
        if len(written) < request.min_new_tokens:
            banned += self._settings.eos_token_id
        return banned

    def _forced(self, request: "Request", written: Phrase) -> Sequence[int]:
        if self._settings.forced_eos_token_id and len(written) == request.max_new_tokens - 1:
            return self._settings.forced_eos_token_id
        if self._settings.forced_bos_token_id is not None and len(request.prefix) + len(written) == 1:
            return (self._settings.forced_bos_token_id,)
        return ()


def _repeats(sequence: Phrase, size: int) -> list[int]:
    """The tokens that would make a run of `size` tokens occur for a second time."""
    if size == 0 or len(sequence) < size:
        return []
    if size == 1:
        return list(sequence)
    lead = sequence[1 - size :]
    last = lead[-1]
    return [
        sequence[end + 1]
        for end in range(size - 2, len(sequence) - 1)
        if sequence[end] == last and sequence[end + 2 - size : end + 1] == lead
    ]
