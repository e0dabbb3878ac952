"""How far a sequence has got with the phrases that it must contain."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from inkhorn.decoding.settings import Phrase

Constraint = tuple[Phrase, ...]  # met by any one of these


class Checklist(NamedTuple):
    """Like transformers, it follows one constraint at a time, and a token that breaks one starts no other."""

    pending: tuple[Constraint, ...]
    started: Constraint = ()
    matched: Phrase = ()  # the part of `started` that has been written

    @property
    def complete(self) -> bool:
        return not self.pending and not self.started

    def next_tokens(self) -> list[int]:
        """The tokens that would make progress."""
        constraints = [self.started] if self.started else self.pending
        return [token for constraint in constraints for token in _continuations(constraint, self.matched)]

    def after(self, token: int) -> Self:
        if self.started:
            if token in _continuations(self.started, self.matched):
                return self._with(self.pending, self.started, (*self.matched, token))
            return type(self)((*self.pending, self.started))
        for place, constraint in enumerate(self.pending):
            if token in _continuations(constraint, ()):
                return self._with(self.pending[:place] + self.pending[place + 1 :], constraint, (token,))
        return self

    def bank(self, constraints: Sequence[Constraint]) -> int:
        """Progress in tokens, with every constraint counted as long as the longest."""
        longest = max(len(phrase) for constraint in constraints for phrase in constraint)
        missing = max(map(len, self.started), default=0) - len(self.matched)
        return (len(constraints) - len(self.pending)) * longest - missing

    def _with(self, pending: tuple[Constraint, ...], started: Constraint, matched: Phrase) -> Self:
        return type(self)(pending) if matched in started else type(self)(pending, started, matched)


def _continuations(constraint: Constraint, matched: Phrase) -> list[int]:
    length = len(matched)
    tokens = (phrase[length] for phrase in constraint if len(phrase) > length and phrase[:length] == matched)
    return list(dict.fromkeys(tokens))
