"""Guessing the next tokens, so that greedy search can check several in one step."""

from collections.abc import Collection, Iterable
from itertools import pairwise, takewhile

from inkhorn.decoding.job import Request
from inkhorn.decoding.settings import Phrase

_START = -1  # stands before each of the caller's drafts and before the output, so that beginnings match
_LONGEST_MATCH = 8
_MOST_PLACES = 64  # where a token occurs more often, only its latest places are tried
# A guessed token costs about an eighth of a step, so a guess ends where its chance falls below that.
_FIRST_GUESS = 24


class _Source:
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

    def __init__(self, request: Request, end_tokens: Collection[int]) -> None:
        self.request = request
        drafts, prompt = (
            [_START if token in end_tokens else token for token in tokens]
            for tokens in (request.draft, request.prompt)
        )
        self._sources = [
            _Source((_START, *drafts), boldness=3, patience=2),
            _Source(prompt, boldness=1, patience=4),
        ]
        self._asked = self._sources[0]

    def guess(self, written: Phrase) -> list[int]:
        room = self.request.max_new_tokens - len(written) - 1
        tail = (_START, *written[-_LONGEST_MATCH:])[-_LONGEST_MATCH:]
        for source in self._sources if written else self._sources[:1]:
            if guess := source.guess(tail)[:room]:
                self._asked = source
                return guess
        return []

    def learn(self, accepted: int) -> None:
        """How many tokens of the latest guess were right."""
        self._asked.learn(accepted)
