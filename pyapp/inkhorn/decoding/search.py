"""What every strategy is: the search for one prompt, which scores its rows and then chooses."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from inkhorn.decoding.job import Job, Request
from inkhorn.decoding.results import FinishReason
from inkhorn.decoding.settings import Phrase
from inkhorn.errors import OptionError
from inkhorn.model.interface import Cache, Floats


class Hypothesis(NamedTuple):
    tokens: Phrase = ()
    logprobs: tuple[float, ...] = ()  # the model's own, before any processing
    finish_reason: FinishReason | None = None
    score: float = 0.0  # under beams: the sum of the processed scores, over the length once it is ranked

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


class Search(ABC):
    ranks_by_score = False

    def __init__(self, job: Job, request: Request) -> None:
        self.job = job
        self.settings = job.settings
        self.request = request
        self.scores_are_logits = not (job.rules.active or job.settings.processors)
        self.running = [Hypothesis()]  # none when the search is done
        self.finished: list[Hypothesis] = []  # in the end, the result's sequences in order

    def begin(self, cache: Cache, row: int) -> None:  # noqa: B027
        """The model has read the prompt into this row."""

    def next_tokens(self) -> list[int]:
        """What the model reads next: one token for each of this search's rows in the cache."""
        return [(one.tokens or self.request.prefix)[-1] for one in self.running]

    def score(self, prediction: Prediction) -> Floats:
        """The scores [running, vocab] that the caller's processors get."""
        return self.under_rules(self.running, prediction.logits.copy())

    @abstractmethod
    def choose(self, scores: Floats, prediction: Prediction) -> list[int]:
        """Move on by one token. Gives, for each next row, the present row that it continues."""

    def settled(self) -> Hypothesis:
        """The start of the result, which no later step can change."""
        return self.running[0]

    def under_rules(self, hypotheses: Sequence[Hypothesis], scores: Floats) -> Floats:
        for hypothesis, row in zip(hypotheses, scores, strict=True):
            self.job.rules.apply(self.request, hypothesis.tokens, row)
        return scores

    def extend(self, parent: Hypothesis, token: int, logprob: float, score: float = 0.0) -> Hypothesis:
        tokens = (*parent.tokens, token)
        reason: FinishReason | None = None
        if self.job.stop_strings.reached(tokens):
            reason = "stop"
        elif token in self.settings.eos_token_id:
            reason = "end"
        elif len(tokens) == self.request.max_new_tokens:
            reason = "length"
        return Hypothesis(tokens, (*parent.logprobs, logprob), reason, score)

    def go_on_with(self, hypothesis: Hypothesis) -> list[int]:
        """For a search of one sequence: make this its state, and answer as `choose` does."""
        if hypothesis.finish_reason:
            self.running, self.finished = [], [hypothesis]
            return []
        self.running = [hypothesis]
        return [0]


def dead_end() -> NoReturn:
    raise OptionError(
        "The options rule out every token. Loosen bad_words, suppress_tokens, no_repeat_ngram_size, "
        "the least length or the processors."
    )
