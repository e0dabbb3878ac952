"""Plans: tokens that complete the value in time and that no other option forbids.

A token is allowed only if a plan follows it. So there is always a way out, and never a dead end.
"""

from collections.abc import Iterator, Sequence

from inkhorn.decoding.filters import LogitFilter, MinLength
from inkhorn.decoding.grammar.machine import Machine, State
from inkhorn.decoding.grammar.symbols import some_bytes
from inkhorn.decoding.options import Settings
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.values import Phrase

_BYTES_PER_RUN = 3  # that a detour tries, of those that lead to the same state


class Planner:
    def __init__(self, machine: Machine, settings: Settings, filters: Sequence[LogitFilter]) -> None:
        self._vocabulary = machine.vocabulary
        self._pieces = machine.vocabulary.pieces
        self._end_tokens = settings.eos_token_id
        self._bans = [one for one in filters if one.only_bans and not isinstance(one, MinLength)]
        self._stops = [string.encode(errors="replace") for string in settings.stop_strings]
        self._stop_reach = max(map(len, self._stops), default=0)
        self.tries = 0  # of detours, that are left

    def is_simple(self, prompt: EncodedPrompt, written: Phrase) -> bool:
        """Whether nothing but its length can be wrong with a plan."""
        has_rules = self._bans or self._stops or self._vocabulary.drops_last_space
        return not has_rules and len(written) >= prompt.min_new_tokens

    def find(
        self, prompt: EncodedPrompt, written: Phrase, state: State, plan: Phrase | None
    ) -> Phrase | None:
        """Starts from `plan`, and goes round each obstacle in turn."""
        room = prompt.max_new_tokens - len(written)
        if plan is None or len(plan) > room:
            return None
        fault = self._first_fault(prompt, written, plan)
        while fault is not None:
            shortfall = self._shortfall(prompt, written, plan) if fault == len(plan) else 0
            for other in self._detours(state, plan, fault, shortfall):
                if self.tries <= 0:
                    return None
                self.tries -= 1
                if len(other) <= room:
                    later = self._first_fault(prompt, written, other)
                    if later is None or self._progress(other, later) > self._progress(plan, fault):
                        plan, fault = other, later
                        break
            else:
                return None
        return plan

    def has_stop(self, written: Phrase, token: int) -> bool:
        """Whether the token may complete a stop string."""
        if not self._stops:
            return False
        tail = b"".join(self._pieces[one] for one in (*written[-self._stop_reach :], token))
        if self._vocabulary.drops_first_space and len(written) < self._stop_reach:
            tail = tail.removeprefix(b" ")
        return any(stop in tail for stop in self._stops)

    def _progress(self, plan: Phrase, fault: int) -> tuple[int, int]:
        left = sum(len(self._pieces[token]) for token in plan[fault:])
        return -left, 0 if left else len(plan)

    @staticmethod
    def _shortfall(prompt: EncodedPrompt, written: Phrase, plan: Phrase) -> int:
        return max(0, min(prompt.min_new_tokens, prompt.max_new_tokens) - len(written) - len(plan))

    def _first_fault(self, prompt: EncodedPrompt, written: Phrase, plan: Phrase) -> int | None:
        """The place of the first token that is forbidden. The end token counts as one past the last."""
        text = written
        for place, token in enumerate(plan if self._bans or self._stops else ()):
            if not self._allows(prompt, text, token) or self.has_stop(text, token):
                return place
            text = (*text, token)
        text = written + plan
        may_end = len(text) == prompt.max_new_tokens or (
            len(text) >= prompt.min_new_tokens
            and any(self._allows(prompt, text, end) for end in self._end_tokens)
        )
        return None if may_end and not self.loses_its_end(text) else len(plan)

    def loses_its_end(self, text: Phrase) -> bool:
        return self._vocabulary.drops_last_space and bool(text) and self._pieces[text[-1]][-1:].isspace()

    def _allows(self, prompt: EncodedPrompt, written: Phrase, token: int) -> bool:
        return all(one.keeps_best(prompt, written, None, token) for one in self._bans)

    def _detours(self, start: State, plan: Phrase, fault: int, shortfall: int) -> Iterator[Phrase]:
        """Plans that leave this one by a token of one byte, which is repeated if the text is too short."""
        forks = list(self._forks(start, plan[: fault + 1]))
        for lead, state, planned in forks if shortfall else reversed(forks):
            runs = sorted(state.runs(), key=lambda run: not run[0] <= ord("a") < run[1])
            for byte in (one for low, end, _ in runs for one in some_bytes(low, end - 1)[:_BYTES_PER_RUN]):
                if (token := self._vocabulary.ids.get(bytes([byte]))) is None:
                    continue
                reached, count = state, 0
                while (
                    count <= shortfall
                    and (further := reached.after(bytes([byte])))
                    and further.closing is not None
                ):
                    reached, count = further, count + 1
                is_new = not shortfall or count > 1 or byte != planned
                if count and is_new and reached.tokens_to_close is not None:
                    yield (*lead, *[token] * count, *reached.tokens_to_close)

    def _forks(self, start: State, plan: Phrase) -> Iterator[tuple[Phrase, State, int | None]]:
        """Before each byte of the plan, and after the last: the tokens so far, the state, and that byte."""
        state: State | None = start
        for place, token in enumerate(plan):
            piece = self._pieces[token]
            for length, byte in enumerate(piece):
                if state is None:
                    return
                if (part := self._vocabulary.spell(piece[:length])) is not None:
                    yield plan[:place] + part, state, byte
                state = state.after(bytes([byte]))
        if state is not None:
            yield plan, state, None
