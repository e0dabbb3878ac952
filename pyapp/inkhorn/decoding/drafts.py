"""Guessing the next tokens, so that greedy search can check several in one step."""

from collections.abc import Iterable

from inkhorn.decoding.job import Request
from inkhorn.decoding.settings import Phrase

_START = -1  # stands before the caller's draft and before the output, so that their beginnings match
_LONGEST_MATCH = 8
_MOST_PLACES = 64  # where a token occurs more often, only its latest places are tried


class _Source:
    """Tokens to copy from. A guess is what follows the longest match with the end of the output."""

    def __init__(self, tokens: Iterable[int], least_match: int, head_start: int) -> None:
        self._tokens = list(tokens)
        self._places: dict[int, list[int]] = {}
        for place, token in enumerate(self._tokens[:-1]):
            self._places.setdefault(token, []).append(place)
        self._least_match = least_match
        self._head_start = head_start  # a guess is as long as its match, and this much longer
        self._misses = 0
        self._position = 0

    def guess(self, written: Phrase) -> list[int]:
        places = self._places.get(written[-1], [])[-_MOST_PLACES:]
        if not places:
            return []
        match, _, place = max((self._match(written, at), -abs(at - self._position), at) for at in places)
        if match < min(self._least_match + self._misses, _LONGEST_MATCH):
            return []
        self._position = place
        return self._tokens[place + 1 : place + 1 + match + self._head_start]

    def learn(self, accepted: int) -> None:
        """After each miss it takes a longer match to guess again."""
        self._misses = 0 if accepted else self._misses + 1
        self._position += accepted + 1

    def _match(self, written: Phrase, place: int) -> int:
        length, limit = 1, min(len(written), place + 1)
        while length < limit and written[-1 - length] == self._tokens[place - length]:
            length += 1
        return length


class Drafter:
    """Guesses from the caller's draft, else from the prompt."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self._sources = [
            _Source((_START, *request.draft), least_match=1, head_start=5),
            _Source(request.prompt, least_match=2, head_start=0),
        ]
        self._asked = self._sources[0]

    def guess(self, written: Phrase) -> list[int]:
        room = self.request.max_new_tokens - len(written) - 1
        tail = (_START, *written[-_LONGEST_MATCH:])[-_LONGEST_MATCH:]
        for source in self._sources:
            if guess := source.guess(tail)[:room]:
                self._asked = source
                return guess
        return []

    def learn(self, accepted: int) -> None:
        """How many tokens of the latest guess were right."""
        self._asked.learn(accepted)
