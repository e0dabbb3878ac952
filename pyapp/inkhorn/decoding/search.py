"""What every strategy is: the search for one prompt, which filters its rows' logits and then chooses."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from inkhorn.decoding.filters import FILTERS, LogitFilter
from inkhorn.decoding.options import Settings
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.results import FinishReason
from inkhorn.decoding.strategies import strategy_of
from inkhorn.decoding.text import StopStrings, TokenTexts, forced_phrases
from inkhorn.decoding.values import Phrase
from inkhorn.errors import OptionError
from inkhorn.model.interface import Cache, Floats

if TYPE_CHECKING:
    from inkhorn.decoding.grammar.filter import GrammarFilter


class Hypothesis(NamedTuple):
    tokens: Phrase = ()
    logprobs: tuple[float, ...] = ()  # the model's own, before any processing
    finish_reason: FinishReason | None = None
    score: float = 0.0  # under beams: the sum of the processed scores, over the length once it is ranked
    states: tuple[Any, ...] = ()  # one for each logit filter

    def start(self, length: int) -> "Hypothesis":
        return Hypothesis(self.tokens[:length], self.logprobs[:length])


@dataclass(frozen=True)
class Prediction:
    """What the model says about the next token of one prompt's rows."""

    logits: Floats  # [rows, vocab]
    log_norms: Floats  # [rows]
    hidden: Floats | None = None  # [rows, width]

    def logprob(self, row: int, token: int) -> float:
        return float(self.logits[row, token] - self.log_norms[row])

    def logprobs(self) -> Floats:
        return self.logits - self.log_norms[:, None]


class SearchContext:
    """What the searches of one call share."""

    def __init__(self, settings: Settings, texts: TokenTexts, pad_id: int) -> None:
        self.settings = settings
        self.strategy = strategy_of(settings)
        self.pad_id = pad_id
        self.tokenizer = texts.tokenizer
        self.constraints = forced_phrases(settings, self.tokenizer)
        self.stop_strings = StopStrings(settings.stop_strings, self.tokenizer)
        self.filters = [one for one in (kind(settings, texts) for kind in FILTERS) if one.active]
        self.grammar: GrammarFilter | None = None
        if settings.grammar:
            from inkhorn.decoding.grammar import filter  # a translation should not wait for this import

            self.grammar = filter.GrammarFilter(settings, texts, self.filters)
            self.filters.append(self.grammar)
        self.has_states = any(type(one).advance is not LogitFilter.advance for one in self.filters)
        self._empty: dict[int, Hypothesis] = {}

    def prepare(self, prompts: Sequence[EncodedPrompt]) -> None:
        """Let the filters see, and refuse, each prompt before any is run."""
        for prompt in prompts if self.has_states else ():
            self._empty[prompt.index] = Hypothesis(states=tuple(one.start(prompt) for one in self.filters))

    def empty(self, prompt: EncodedPrompt) -> Hypothesis:
        return self._empty.get(prompt.index) or Hypothesis(states=(None,) * len(self.filters))


class Search(ABC):
    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        self.context = context
        self.settings = context.settings
        self.prompt = prompt
        self.scores_are_logits = not (context.filters or context.settings.processors)
        self.running = [context.empty(prompt)]  # none when the search is done
        self.finished: list[Hypothesis] = []  # in the end, the result's sequences in order

    def begin(self, cache: Cache, row: int) -> None:  # noqa: B027
        """The model has read the prompt into this row."""

    def next_tokens(self) -> list[int]:
        """What the model reads next: one token for each of this search's rows in the cache."""
        return [(one.tokens or self.prompt.prefix)[-1] for one in self.running]

    def filter_logits(self, prediction: Prediction) -> Floats:
        """The scores [running, vocab] that the caller's processors get."""
        return self.filtered(self.running, prediction.logits.copy())

    @abstractmethod
    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        """Move on by one token. Gives, for each next row, the present row that it continues."""

    def settled(self) -> Hypothesis:
        """The start of the result, which no later step can change."""
        return self.running[0]

    def filtered(
        self, hypotheses: Sequence[Hypothesis], scores: Floats, *, processed: bool = False
    ) -> Floats:
        """Apply the filters that come before the caller's processors, or else those that come after."""
        for place, one in enumerate(self.context.filters):
            if one.follows_processors == processed:
                for hypothesis, row in zip(hypotheses, scores, strict=True):
                    one.apply(self.prompt, hypothesis.tokens, hypothesis.states[place], row)
        return scores

    def keeps_best(self, token: int) -> bool:
        """Whether the model's best token for the first row passes all filters."""
        first = self.running[0]
        pairs = zip(self.context.filters, first.states, strict=True)
        return all(one.keeps_best(self.prompt, first.tokens, state, token) for one, state in pairs)

    def extend(self, parent: Hypothesis, token: int, logprob: float, score: float = 0.0) -> Hypothesis:
        tokens = (*parent.tokens, token)
        reason: FinishReason | None = None
        if self.context.stop_strings.reached(tokens):
            reason = "stop"
        elif token in self.settings.eos_token_id:
            reason = "end"
        elif len(tokens) == self.prompt.max_new_tokens:
            reason = "length"
        states = parent.states
        if self.context.has_states and not reason:
            pairs = zip(self.context.filters, states, strict=True)
            states = tuple(one.advance(state, token) for one, state in pairs)
        return Hypothesis(tokens, (*parent.logprobs, logprob), reason, score, states)

    def go_on_with(self, hypothesis: Hypothesis) -> list[int]:
        """For a search of one sequence: make this its state, and answer as `choose` does."""
        if hypothesis.finish_reason:
            self.running, self.finished = [], [hypothesis]
            return []
        self.running = [hypothesis]
        return [0]


class SingleChoiceSearch(Search):
    """It takes one token for each row. A grammar checks that one first, which is cheaper than a mask."""

    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        super().__init__(context, prompt)
        self.scores_are_logits = context.filters in ([], [context.grammar]) and not self.settings.processors

    def filter_logits(self, prediction: Prediction) -> Floats:
        return prediction.logits if self.scores_are_logits else super().filter_logits(prediction)

    def filtered(
        self, hypotheses: Sequence[Hypothesis], scores: Floats, *, processed: bool = False
    ) -> Floats:
        return scores if processed else super().filtered(hypotheses, scores)

    def masked_unless_allowed(self, row: int, token: int, scores: Floats) -> Floats | None:
        """The row's scores [vocab] to choose from again, if the grammar refuses the token."""
        grammar, parent = self.context.grammar, self.running[row]
        if not grammar or grammar.accepts(self.prompt, parent.tokens, parent.states[-1], token):
            return None
        masked: Floats = super().filtered([parent], scores[row : row + 1].copy(), processed=True)[0]
        return masked


def dead_end() -> NoReturn:
    raise OptionError(
        "The options rule out every token. Loosen bad_words, suppress_tokens, no_repeat_ngram_size, "
        "the least length or the processors."
    )
