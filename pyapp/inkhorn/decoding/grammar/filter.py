"""The logit filter that holds the text to a JSON schema, a regular expression or a list of choices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from inkhorn.decoding.filters import LogitFilter
from inkhorn.decoding.grammar.compiling import SUBJECTS, machine_for
from inkhorn.decoding.grammar.machine import State
from inkhorn.decoding.grammar.plans import Planner
from inkhorn.decoding.options import Settings
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.scores import Indices, best
from inkhorn.decoding.strategies import strategy_of
from inkhorn.decoding.text import StopStrings, TokenTexts
from inkhorn.decoding.values import Phrase
from inkhorn.errors import ModelError, OptionError
from inkhorn.model.interface import Floats

_FIRST_DETOURS = 2000  # before the call is refused
_DETOURS_PER_STEP = 200
_MISSES = 8  # among the best tokens, after which it is quicker to find all that are allowed
_WIDEST = 256  # of the best tokens that are tried one by one, where not all can be
_MOST_RESPELT = 2000
_RELUCTANCE = 10.0  # off the score of a token that is to be a last resort
_LONGEST_FOREGONE = 32  # bytes
_LOOP = 128  # tokens of one phrase over and over, after which a model does not find its way out
_LONGEST_PHRASE = 40  # tokens
_LOOP_CHECKS = 16  # tokens apart
_BRACKETS = {b"[": ord("]"), b"{": ord("}")}
_RULES = (
    *("bad_words", "bad_words_ids", "suppress_tokens", "stop_strings", "no_repeat_ngram_size"),
    *("min_new_tokens", "min_length", "forced_bos_token_id", "forced_eos_token_id"),
)


@dataclass
class Position:
    """Where one hypothesis stands. Hypotheses that share it have the same tokens."""

    state: State | None  # None if the machine has lost the plan's reading, so that only the plan is left
    plan: Phrase | None  # None: the state's own closing
    hurried: bool = False  # whether the length limit or a loop has overruled the model
    is_looping: bool = False  # then only the plan may follow
    rest: bytes = b""  # of a word that the model has chosen in another spelling, so that it costs no more
    rests: dict[int, bytes] = field(default_factory=dict)  # after each token that starts such a word
    plans: dict[int, Phrase] = field(default_factory=dict)  # after each token that needed one


class GrammarFilter(LogitFilter):
    active = True
    only_bans = False  # running a step again for each rejected token would cost more than fetching logits
    follows_processors = True

    def __init__(self, settings: Settings, texts: TokenTexts, others: Sequence[LogitFilter]) -> None:
        assert settings.grammar is not None
        self._option = settings.grammar
        self._settings = settings
        self._tokenizer = texts.tokenizer
        self._machine = machine_for(self._option, settings, texts)
        self._vocabulary = self._machine.vocabulary
        self._pieces = self._vocabulary.pieces
        self._planner = Planner(self._machine, settings, others)
        self._stops = StopStrings(settings.stop_strings, texts.tokenizer)
        self._end_tokens = list(settings.eos_token_id)
        self._wanted = 0 if settings.renormalize_logits else strategy_of(settings).top_tokens(settings)
        if not self._end_tokens or any(self._pieces[token] for token in self._end_tokens):
            raise OptionError(
                f"With {self._option}, eos_token_id must be one or more special tokens, which have no text. "
                "Leave it as the model has it."
            )

    def start(self, prompt: EncodedPrompt) -> Position:
        """Raises `OptionError` unless some valid text fits this prompt's limits."""
        first = self._settings.forced_bos_token_id
        lead = (first,) if first is not None and len(prompt.prefix) == 1 else ()
        state = self._machine.start.after(b"".join(self._pieces[token] for token in lead))
        plans = [state.tokens_to_close] if state else []
        if state and state.closing and self._vocabulary.drops_first_space and state is self._machine.start:
            plans.append(self._vocabulary.spell(b" " + state.closing))
        plan = min((one for one in plans if one is not None), key=len, default=None)
        if plan is not None and len(lead + plan) > prompt.max_new_tokens:
            room, problem = prompt.max_new_tokens, f"the shortest answer takes {len(lead + plan):,} tokens"
            raise OptionError(
                f"max_new_tokens={room} is too low, and a valid answer cannot fit: {problem}. Raise it."
                if room == self._settings.max_new_tokens
                else f"{SUBJECTS[self._option]} cannot fit: {problem}, and there is room for {room:,}. "
                "Ask for less, or leave more room."
            )
        self._planner.tries = _FIRST_DETOURS
        if state is None or (plan := self._planner.find(prompt, lead, state, plan)) is None:
            raise OptionError(
                f"{SUBJECTS[self._option]} and {self._rules()} leave no text that Inkhorn can find. "
                "Loosen one of them."
            )
        return Position(self._machine.start, lead + plan)

    def advance(self, position: Position, token: int) -> Position:
        piece = self._pieces[token]
        state = position.state and position.state.after(piece)
        plan = position.plans.get(token)
        if plan is None and position.plan and position.plan[0] == token:
            plan = position.plan[1:]
        rest = position.rest[len(piece) :] if position.rest.startswith(piece) else b""
        return Position(state, plan, position.hurried, position.is_looping, position.rests.get(token, rest))

    def apply(self, prompt: EncodedPrompt, written: Phrase, position: Position, scores: Floats) -> None:
        if not written and self._option != "json_schema":
            self._credit_respellings(position, scores)
        for token in (self._vocabulary.spell(position.rest) or ())[:1] if position.rest else ():
            if scores[token] > -np.inf:
                scores[token] = max(np.nextafter(scores.max(), np.inf), 0)  # for beams, certainty
        favourite, state = int(scores.argmax()), position.state
        only = None
        if self.accepts(prompt, written, position, favourite):
            # Where the text is forced, other tokens would only be other spellings of it.
            if self._wanted == 1 or _is_forced(state, self._pieces[favourite]):
                only = favourite
        elif state and not position.is_looping:
            self._note_refusal(prompt, written, position, favourite, scores)
            if self._option == "json_schema":
                only = self._steer(prompt, written, position, scores)
        allowed = self._allowed(prompt, written, position, scores) if only is None else [only]
        kept = scores[allowed]
        scores.fill(-np.inf)
        scores[allowed] = kept

    def accepts(self, prompt: EncodedPrompt, written: Phrase, position: Position, token: int) -> bool:
        """Whether a step may take this token, which spares it `apply`."""
        self._machine.tidy()
        self._planner.tries = _DETOURS_PER_STEP
        if len(written) >= _LOOP and not len(written) % _LOOP_CHECKS and self._loops(written, position.state):
            position.hurried = position.is_looping = True
        if position.is_looping and position.plan is None and position.state:
            position.plan = position.state.tokens_to_close
        return self._allows(prompt, written, position, token)

    def text_of(self, tokens: Phrase) -> str:
        text = b"".join(self._pieces[token] for token in tokens).decode(errors="replace")
        return self._stops.cut(text.removeprefix(" " * self._vocabulary.drops_first_space))

    def check(self, tokens: Phrase) -> None:
        """The last line of defence, against a tokenizer that does more than join its pieces."""
        if self._stops.cut(self._tokenizer.decode(tokens)) != self.text_of(tokens):
            raise ModelError(
                f"This model's tokenizer changes the text as it decodes it, so {self._option} cannot be "
                "kept. Use another model."
            )

    def _loops(self, written: Phrase, state: State | None) -> bool:
        """Whether the model repeats itself, and not because the value needs more of the same."""
        tail = written[-_LOOP:]
        size = next((size for size in range(1, _LONGEST_PHRASE + 1) if tail[size:] == tail[:-size]), None)
        again = size and state and state.after(b"".join(self._pieces[token] for token in tail[-size:]))
        return bool(state and again and len(again.closing or b"") >= len(state.closing or b""))

    def _rules(self) -> str:
        given = [name for name in _RULES if getattr(self._settings, name)]
        return " and ".join(given) or "this model's vocabulary"

    def _allows(self, prompt: EncodedPrompt, written: Phrase, position: Position, token: int) -> bool:
        state, planner = position.state, self._planner
        if token in self._end_tokens:
            is_complete = position.plan == () or (state is not None and state.closing == b"")
            return (
                is_complete and len(written) >= prompt.min_new_tokens and not planner.loses_its_end(written)
            )
        if position.plan and token == position.plan[0]:
            return True
        if state is None or position.is_looping or not self._pieces[token]:
            return False
        if planner.has_stop(written, token):
            return self._may_stop((*written, token))
        if (state := state.after(self._pieces[token])) is None:
            return False
        written = (*written, token)
        if planner.is_simple(prompt, written):
            return state.closes_within(prompt.max_new_tokens - len(written))
        if (plan := planner.find(prompt, written, state, state.tokens_to_close)) is not None:
            position.plans[token] = plan
        return plan is not None

    def _may_stop(self, tokens: Phrase) -> bool:
        """A stop string ends the text only where what comes before it is complete."""
        if not self._stops.reached(tokens):
            return False
        text = self._stops.cut(self._tokenizer.decode(tokens))
        state = self._machine.start.after(b" " * self._vocabulary.drops_first_space + text.encode())
        return state is not None and state.closing == b""

    def _allowed(
        self, prompt: EncodedPrompt, written: Phrase, position: Position, scores: Floats
    ) -> list[int] | Indices:
        """All tokens that may come next, or at least as many of the best as the strategy looks at."""
        state, wanted = position.state, self._wanted

        def passing(tokens: Iterable[int], most: int, patience: float = np.inf) -> list[int]:
            found: list[int] = []
            for tried, token in enumerate(tokens):
                if len(found) == most or tried > patience + 3 * len(found):
                    break
                if self._allows(prompt, written, position, token):
                    found.append(token)
            return found

        if 0 < wanted <= _WIDEST:
            found = passing(best(scores, 2 * wanted + _MISSES).tolist(), wanted, _MISSES)
            if len(found) == wanted:
                return found
        plan = position.plan if position.plan is not None or state is None else state.tokens_to_close
        position.plan = plan
        extra = [*passing(self._end_tokens, len(self._end_tokens)), *(plan or ())[:1]]
        if position.is_looping:
            return extra
        reach = state and self._machine.reach(state)
        if reach and self._planner.is_simple(prompt, written):
            fits, room = (
                np.zeros(1 + max(reach.states, default=0), np.bool_),
                prompt.max_new_tokens - len(written) - 1,
            )
            for number, reached in reach.states.items():
                fits[number] = reached.closes_within(room)
            return np.concatenate([reach.tokens[fits.take(reach.ends)], np.array(extra, np.intp)])
        if reach:
            candidates = (
                reach.tokens[best(scores[reach.tokens], _WIDEST)].tolist() if len(reach.tokens) else []
            )
        else:
            singles = (self._vocabulary.ids[bytes([byte])] for byte in self._vocabulary.single_bytes)
            pool = {*best(scores, _WIDEST).tolist(), *(one for one in singles if scores[one] > -np.inf)}
            candidates = sorted(pool, key=lambda token: (-scores[token], token))
        return passing(candidates, wanted or _WIDEST) + extra

    def _note_refusal(
        self, prompt: EncodedPrompt, written: Phrase, position: Position, favourite: int, scores: Floats
    ) -> None:
        """What it says that the model's best token may not come next."""
        state, piece = position.state, self._pieces[favourite]
        if state is None or not piece:
            return
        reached = state.after(piece)
        if reached and reached.tokens_to_close is not None:
            if len(reached.tokens_to_close) >= prompt.max_new_tokens - len(written):
                position.hurried = True
                # Left to choose among the tokens that close a string, a model adds debris, as in `="`.
                for token in (position.plan or state.tokens_to_close or ())[:1]:
                    if self._pieces[token].startswith(b'"') and scores[token] > -np.inf:
                        scores[token] = scores[favourite]
        elif written and state.closing == b"":
            # After "1" a model writes a full stop, not its end token. That must count against "10".
            is_punctuation = not any(map(str.isalnum, piece.decode(errors="ignore") or "a"))
            if is_punctuation or self._option == "choices":
                ends = np.array(self._end_tokens)
                ends = ends[scores[ends] > -np.inf]
                scores[ends[:1]] = scores[favourite]

    def _steer(
        self, prompt: EncodedPrompt, written: Phrase, position: Position, scores: Floats
    ) -> int | None:
        """Denied its best token, a model settles for "]" after "[", and spells a name in scraps.

        Gives the token to take, if the model has no real choice.
        """
        vocabulary, ids = self._vocabulary, self._vocabulary.ids
        last = self._pieces[written[-1]][-1:] if written else b""
        if last in _BRACKETS:
            scores[vocabulary.starting_with(_BRACKETS[last])] -= _RELUCTANCE
        for token in (vocabulary.spell(_foregone(position.state, last)) or ())[:1]:
            if scores[token] > -np.inf and self._allows(prompt, written, position, token):
                piece = self._pieces[token]
                scraps = [ids[piece[:end]] for end in range(1, len(piece)) if piece[:end] in ids]
                scores[token] = scores[[token, *scraps]].max()
                scores[scraps] = -np.inf
                if last in _BRACKETS or (scraps and _is_forced(position.state, piece)):
                    return token
        return None

    def _credit_respellings(self, position: Position, scores: Floats) -> None:
        """A model that would start with " Yes" means "yes", if that is all that it may write."""
        reach = self._machine.reach(self._machine.start)
        if reach is None or len(reach.tokens) > _MOST_RESPELT:
            return
        allowed, ids = set(reach.tokens.tolist()), self._vocabulary.ids
        for token in allowed:
            word = self._pieces[token].removeprefix(b" ")
            cases = (word.lower(), word.capitalize(), word.upper()) if self._is_telling(word) else ()
            for other in (word, *cases):
                for same in (ids.get(other), ids.get(b" " + other)):
                    if same is not None and same not in allowed and -np.inf < scores[token] < scores[same]:
                        scores[token] = scores[same]
        # " Madrid" is one token. Without its space it is two, of which the first gets the credit.
        for token in best(scores, _WIDEST).tolist():
            word = self._pieces[token].removeprefix(b" ")
            for other in (word, word.lower(), word.capitalize()) if token not in allowed else ():
                if self._machine.start.after(other) and self._is_telling(other):
                    starts = (ids.get(other[:end]) for end in range(len(other), 0, -1))
                    first = next((one for one in starts if one in allowed), None)
                    if first is not None and -np.inf < scores[first] < scores[token]:
                        scores[first] = scores[token]
                        position.rests[first] = other[len(self._pieces[first]) :]

    def _is_telling(self, word: bytes) -> bool:
        """Whether it says which answer is meant. The article "a" is no start of "Arabic"."""
        state = self._machine.start.after(word)
        return len(word) > 2 or bool(word and state and state.closing == b"")


def _foregone(state: State | None, last: bytes) -> bytes:
    """The JSON that must come after the byte `last`, unless an array or an object stays empty."""
    text = last
    while state and len(text) < _LONGEST_FOREGONE:
        spans = {(low, high) for low, high, _ in state.edges if low != _BRACKETS.get(text[-1:])}
        if len(spans) != 1 or len(only := set(spans.pop())) != 1:
            break
        text += bytes(only)
        state = state.after(text[-1:])
    return text[len(last) :]


def _is_forced(state: State | None, piece: bytes) -> bool:
    for byte in piece:
        if not state or not state.closing or any(edge[:2] != (byte, byte) for edge in state.edges):
            return False
        state = state.after(bytes([byte]))
    return bool(piece)
