"""The logit filters, which ban, force or penalise tokens, and the caller's own processors."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from inkhorn.decoding.options import Settings
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.text import UNFINISHED, TokenTexts, spellings
from inkhorn.decoding.values import Phrase
from inkhorn.errors import OptionError
from inkhorn.model.interface import Floats

_HUGE = 1e20


class LogitFilter:
    """One serves a whole call. It overrides `banned`, or else both `apply` and `keeps_best`."""

    active = False  # whether the settings ask for it
    only_bans = True  # else `keeps_best` cannot be answered, and every step fetches all logits
    follows_processors = False  # so that they cannot undo it

    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        raise NotImplementedError

    def start(self, prompt: EncodedPrompt) -> Any:
        """The state of an empty hypothesis, for a filter that has `advance`. It may refuse the prompt."""

    def advance(self, state: Any, token: int) -> Any:
        """The state after `token`. Beams share states, so this one must stay as it is."""

    def banned(self, prompt: EncodedPrompt, written: Phrase, state: Any) -> list[int]:
        raise NotImplementedError

    def apply(self, prompt: EncodedPrompt, written: Phrase, state: Any, scores: Floats) -> None:  # [vocab]
        if banned := self.banned(prompt, written, state):
            scores[banned] = -np.inf

    def keeps_best(self, prompt: EncodedPrompt, written: Phrase, state: Any, token: int) -> bool:
        """Whether the model's best token is still the best after `apply`."""
        return token not in self.banned(prompt, written, state)


class RepetitionPenalty(LogitFilter):
    only_bans = False

    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        self._penalty = settings.repetition_penalty
        self.active = self._penalty != 1

    def apply(self, prompt: EncodedPrompt, written: Phrase, state: None, scores: Floats) -> None:
        seen = np.fromiter({*prompt.prefix, *written}, np.intp)
        scores[seen] = np.where(scores[seen] < 0, scores[seen] * self._penalty, scores[seen] / self._penalty)


class NoRepeatedNgrams(LogitFilter):
    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        self._size = settings.no_repeat_ngram_size
        self.active = self._size > 0

    def banned(self, prompt: EncodedPrompt, written: Phrase, state: None) -> list[int]:
        sequence, size = prompt.prefix + written, self._size
        if size == 1:
            return list(sequence)
        lead, last = sequence[1 - size :], sequence[-1]
        return [
            sequence[end + 1]
            for end in range(size - 2, len(sequence) - 1)
            if sequence[end] == last and sequence[end + 2 - size : end + 1] == lead
        ]


class BannedPhrases(LogitFilter):
    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        spelt = (phrase for word in settings.bad_words for phrase in spellings(word, texts.tokenizer))
        # Other spellings are `BannedWords`' job, but it cannot see a character that takes several tokens.
        split = (phrase for phrase in spelt if UNFINISHED in texts.tokenizer.decode(phrase[-1:]))
        self._endings: dict[Phrase, list[int]] = {}  # a bad phrase without its last token -> last tokens
        for phrase in (*settings.bad_words_ids, *split):
            if len(phrase) > 1 or phrase[0] not in settings.eos_token_id:
                self._endings.setdefault(phrase[:-1], []).append(phrase[-1])
        self._lead_lengths = sorted({len(lead) for lead in self._endings})
        self.active = bool(self._endings)

    def banned(self, prompt: EncodedPrompt, written: Phrase, state: None) -> list[int]:
        sequence = prompt.prefix + written
        banned: list[int] = []
        for length in self._lead_lengths:
            # transformers passes over a phrase that is longer than the sequence, even by its last token only.
            if length < len(sequence):
                banned += self._endings.get(sequence[len(sequence) - length :], ())
        return banned


class BannedWords(LogitFilter):
    """Keeps words out however they are spelt: denied a word's token, a model often writes it in two."""

    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        if not (words := settings.bad_words):
            return
        self.active = True
        self._pieces = texts.pieces
        self._reach = max(map(len, words)) + 1
        leads: dict[str, list[str]] = {}  # the rest of a word -> what comes before it
        for word in words:
            for split in range(len(word)):
                leads.setdefault(word[split:], []).append(word[:split])
        inside = re.compile(rf"\W(?:{'|'.join(map(re.escape, words))})")
        self._always = [token for token, piece in enumerate(self._pieces) if inside.search(piece)]
        self._after: dict[str, list[int]] = {}  # the start of a word -> the tokens that complete it
        for token, piece in enumerate(self._pieces):
            for end in range(1, len(piece) + 1):
                for lead in leads.get(piece[:end], ()):
                    self._after.setdefault(lead, []).append(token)

    def banned(self, prompt: EncodedPrompt, written: Phrase, state: None) -> list[int]:
        """The tokens with which a banned word would stand at the start of a word."""
        tail = ""
        for token in reversed(written):
            tail = self._pieces[token] + tail
            if len(tail) >= self._reach:
                break
        banned = list(self._always)
        for start in range(len(tail) + 1):
            if start == 0 or not tail[start - 1].isalnum():
                banned += self._after.get(tail[start:], ())
        return banned


class MinLength(LogitFilter):
    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        self._end_tokens = list(settings.eos_token_id)
        self.active = bool(settings.min_length or settings.min_new_tokens)

    def banned(self, prompt: EncodedPrompt, written: Phrase, state: None) -> list[int]:
        return self._end_tokens if len(written) < prompt.min_new_tokens else []


class ForcedTokens(LogitFilter):
    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        self._first = [] if settings.forced_bos_token_id is None else [settings.forced_bos_token_id]
        self._last = list(settings.forced_eos_token_id)
        self.active = bool(self._first or self._last)

    def apply(self, prompt: EncodedPrompt, written: Phrase, state: None, scores: Floats) -> None:
        if forced := self._forced(prompt, written):
            scores[:] = -np.inf
            scores[forced] = 0

    def keeps_best(self, prompt: EncodedPrompt, written: Phrase, state: None, token: int) -> bool:
        return not (forced := self._forced(prompt, written)) or token == min(forced)

    def _forced(self, prompt: EncodedPrompt, written: Phrase) -> list[int]:
        if self._last and len(written) == prompt.max_new_tokens - 1:
            return self._last
        return self._first if len(prompt.prefix) + len(written) == 1 else []


class SuppressedTokens(LogitFilter):
    def __init__(self, settings: Settings, texts: TokenTexts) -> None:
        self._array = np.array(settings.suppress_tokens, np.intp)
        self._set = frozenset(settings.suppress_tokens)
        self.active = bool(self._set)

    def apply(self, prompt: EncodedPrompt, written: Phrase, state: None, scores: Floats) -> None:
        scores[self._array] = -np.inf

    def keeps_best(self, prompt: EncodedPrompt, written: Phrase, state: None, token: int) -> bool:
        return token not in self._set


# In transformers' order.
FILTERS: list[type[LogitFilter]] = [
    RepetitionPenalty,
    NoRepeatedNgrams,
    BannedPhrases,
    BannedWords,
    MinLength,
    ForcedTokens,
    SuppressedTokens,
]


def run_processors(settings: Settings, pad_id: int, sequences: Sequence[Phrase], scores: Floats) -> Floats:
    """`sequences` start with the decoder's prefix. As in transformers, short ones are padded on the left."""
    if not settings.processors or not sequences:
        return scores
    length = max(map(len, sequences))
    token_ids = np.array([(pad_id,) * (length - len(one)) + one for one in sequences], np.int64)
    for processor in settings.processors:
        answer = processor(token_ids, scores)
        name = getattr(processor, "__name__", type(processor).__name__)
        if not isinstance(answer, np.ndarray) or answer.shape != scores.shape:
            found = f"the shape {answer.shape}" if isinstance(answer, np.ndarray) else type(answer).__name__
            raise OptionError(
                f"The processor {name} must return scores of shape {scores.shape}, not {found}."
            )
        scores = answer.astype(np.float32)
        if np.isnan(scores).any():
            raise OptionError(f"The processor {name} returned NaN. To rule a token out, use -inf.")
        # Larger scores, such as +inf for "this token", would overflow into NaN.
        np.minimum(scores, _HUGE, out=scores)
        scores[scores < -_HUGE] = -np.inf
    return scores
