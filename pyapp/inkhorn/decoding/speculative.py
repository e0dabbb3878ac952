"""The forward pass, with speculative decoding: guess the next tokens, and check them all in one step."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise, takewhile
from math import isfinite

import numpy as np

from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.search import Prediction, Search, SearchContext
from inkhorn.decoding.values import Phrase
from inkhorn.errors import ModelError
from inkhorn.model.interface import Cache, Ints, LanguageModel, Output

Picked = list[tuple[int, float]]  # each row's best token and its log-probability

_START = -1  # stands before each of the caller's drafts and before the output, so that beginnings match
_LONGEST_MATCH = 8
_MOST_PLACES = 64  # where a token occurs more often, only its latest places are tried
# A guessed token costs about an eighth of a step, so a guess ends where its chance falls below that.
_FIRST_GUESS = 24


class _DraftSource:
    """Tokens to copy from. A guess is what follows the longest match with the end of the output."""

    def __init__(self, tokens: Iterable[int], boldness: int, patience: int) -> None:
        self._tokens = list(tokens)
        self._places: dict[int, list[int]] = {}
        for place, (token, following) in enumerate(pairwise(self._tokens)):
            if following != _START:
                self._places.setdefault(token, []).append(place)
        self._boldness = boldness  # a guess is this many times as long as its match
        self._patience = patience  # after this many misses in a row, it takes a longer match to guess again
        self._misses = 0
        self._position = 0

    def guess(self, written: Phrase) -> list[int]:
        places = self._places.get(written[-1], [])[-_MOST_PLACES:]
        if not places:
            return []
        match, _, place = max((self._match(written, at), -abs(at - self._position), at) for at in places)
        if match < min(1 + self._misses // self._patience, _LONGEST_MATCH):
            return []
        self._position = place
        length = _FIRST_GUESS if written[-1] == _START else match * self._boldness
        return list(takewhile(_START.__ne__, self._tokens[place + 1 : place + 1 + length]))

    def learn(self, accepted: int) -> None:
        self._misses = 0 if accepted else self._misses + 1
        self._position += accepted + 1

    def _match(self, written: Phrase, place: int) -> int:
        length, limit = 1, min(len(written), place + 1)
        while length < limit and written[-1 - length] == self._tokens[place - length]:
            length += 1
        return length


class Drafter:
    """Guesses from the caller's drafts, else from the prompt. An end token is never worth guessing."""

    def __init__(self, prompt: EncodedPrompt, end_tokens: Collection[int]) -> None:
        self.prompt = prompt
        drafts, given = (
            [_START if token in end_tokens else token for token in tokens]
            for tokens in (prompt.draft, prompt.tokens)
        )
        self._sources = [
            _DraftSource((_START, *drafts), boldness=3, patience=2),
            _DraftSource(given, boldness=1, patience=4),
        ]
        self._asked = self._sources[0]

    def guess(self, written: Phrase) -> list[int]:
        room = self.prompt.max_new_tokens - len(written) - 1
        tail = (_START, *written[-_LONGEST_MATCH:])[-_LONGEST_MATCH:]
        for source in self._sources if written else self._sources[:1]:
            if guess := source.guess(tail)[:room]:
                self._asked = source
                return guess
        return []

    def learn(self, accepted: int) -> None:
        """How many tokens of the latest guess were right."""
        self._asked.learn(accepted)


class SpeculativeDecoder:
    """Answers for one position at a time. The answers to a draft are used for as long as it holds."""

    def __init__(self, model: LanguageModel, context: SearchContext) -> None:
        self._model = model
        self._hidden = context.strategy.needs_hidden_states
        self._may_draft = (
            context.strategy.takes_best_token
            and "drafts" in context.settings.shortcuts
            and model.traits.can_draft
        )
        self._drafter: Drafter | None = None
        self._drafted = 0
        self._ahead: deque[tuple[int, Prediction | Picked]] = deque()  # a drafted token, and what follows it

    def forward(
        self, cache: Cache, searches: Sequence[Search], tokens: list[int], *, pick: bool
    ) -> Prediction | Picked:
        """Have each row read its token. With `pick` the best tokens will do; else all logits."""
        if self._ahead and self._ahead[0][0] == tokens[0]:
            return self._ahead.popleft()[1]
        self.drop_draft(cache)
        draft = self._guess(searches[0]) if self._may_draft and len(tokens) == 1 else []
        read = np.array([*tokens, *draft], np.int64).reshape(len(tokens), -1)
        answers = self._pick(cache, read) if pick else self._predict(cache, read)
        self._drafted = len(draft)
        self._ahead.extend(zip(draft, answers[1:], strict=True))
        return answers[0]

    def drop_draft(self, cache: Cache) -> None:
        """Take the drafted tokens that were not used out of the cache again."""
        if self._drafter and self._drafted:
            self._drafter.learn(self._drafted - len(self._ahead))
        if self._ahead:
            cache.cut(len(self._ahead))
        self._drafted = 0
        self._ahead.clear()

    def _guess(self, search: Search) -> list[int]:
        if self._drafter is None or self._drafter.prompt is not search.prompt:
            self._drafter = Drafter(search.prompt, search.settings.eos_token_id)
        return self._drafter.guess(search.running[0].tokens)

    def _pick(self, cache: Cache, read: Ints) -> Sequence[Picked]:
        step = self._model.step(cache, read, ("best_ids", "best_logprobs"), last=read.shape[1])
        by_position = step["best_logprobs"].T.tolist()
        _check(by_position)
        positions = zip(step["best_ids"].T.tolist(), by_position, strict=True)
        return [list(zip(tokens, logprobs, strict=True)) for tokens, logprobs in positions]

    def _predict(self, cache: Cache, read: Ints) -> Sequence[Prediction]:
        outputs: tuple[Output, ...] = (
            ("logits", "log_norms", "hidden") if self._hidden else ("logits", "log_norms")
        )
        step = self._model.step(cache, read, outputs, last=read.shape[1])
        norms = step["log_norms"]
        _check(norms.tolist())
        return [
            Prediction(step["logits"][:, at], norms[:, at], step["hidden"][:, at] if self._hidden else None)
            for at in range(read.shape[1])
        ]


def _check(numbers: list[list[float]]) -> None:
    if not isfinite(sum(map(sum, numbers))):
        raise ModelError("The model's logits are not numbers. Its weights are damaged, or overflow.")
