"""The options of generation: their names, types, ranges and help, each stated once."""

import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, get_type_hints

from inkhorn.decoding import values
from inkhorn.decoding.results import OnToken
from inkhorn.decoding.values import FACTOR, FLAG, FRACTION, TOKEN_IDS, Kind, ValueType, number, whole
from inkhorn.errors import OptionError

# (token_ids [rows, length], scores [rows, vocab]) -> scores, in numpy, which `--help` should not wait for.
Processor = Callable[[Any, Any], Any]

MAX_ROWS = 1024  # each row has a cache and a vocabulary's worth of logits


class Options(TypedDict, total=False):
    """transformers' names and meanings. `None` switches off what the checkpoint sets."""

    max_new_tokens: Annotated[int | None, whole(1), "Write at most this many tokens."]
    max_length: Annotated[int | None, whole(1), "The same, counting the decoder's prompt or start token."]
    min_new_tokens: Annotated[int | None, whole(0), "Allow no end token before this many tokens."]
    min_length: Annotated[int | None, whole(0), "The same, counting the decoder's prompt or start token."]
    eos_token_id: Annotated[int | Sequence[int] | None, TOKEN_IDS, "The tokens that end a sequence."]
    stop_strings: Annotated[
        str | Sequence[str] | None, values.STRINGS, "Stop at this text, and leave it out."
    ]

    do_sample: Annotated[bool | None, FLAG, "Draw tokens at random."]
    temperature: Annotated[float | None, values.TEMPERATURE, "Divide the logits by this before drawing."]
    top_k: Annotated[int | None, whole(0), "Keep the k likeliest tokens (50 by default; 0 keeps all)."]
    top_p: Annotated[float | None, FRACTION, "Keep the likeliest tokens that together have this probability."]
    min_p: Annotated[float | None, FRACTION, "Keep tokens with at least this share of the top probability."]
    typical_p: Annotated[
        float | None,
        number("above 0 and at most 1", lambda value: 0 < value <= 1),
        "Keep the most typical tokens that together have this probability.",
    ]
    seed: Annotated[int | None, whole(0), "Make the draws repeatable."]

    num_beams: Annotated[int | None, whole(1, MAX_ROWS), "Search with this many beams."]
    length_penalty: Annotated[
        float | None,
        number("from -50 to 50", lambda value: abs(value) <= 50),
        "Rank beams by score over length to this power.",
    ]
    early_stopping: Annotated[
        bool | Literal["never"] | None,
        values.EARLY_STOPPING,
        "End when num_beams have finished (true), none is likely to do better (false), or none can (never).",
    ]
    num_beam_groups: Annotated[int | None, whole(1), "Split the beams into groups that avoid each other."]
    diversity_penalty: Annotated[
        float | None,
        number("from 0 to 1,000,000", lambda value: 0 <= value <= 1e6),
        "What a group pays for a token that an earlier group chose.",
    ]
    force_words: Annotated[
        str | Sequence[str | Sequence[str]] | None, values.WORD_SETS, "Words to use. Needs beams."
    ]
    force_words_ids: Annotated[
        Sequence[Sequence[int] | Sequence[Sequence[int]]] | None,
        values.PHRASE_SETS,
        "Phrases, or either-or sets of phrases, to use. Needs beams.",
    ]
    penalty_alpha: Annotated[
        float | None, FRACTION, "Contrastive search: the weight of not repeating oneself."
    ]
    num_return_sequences: Annotated[int | None, whole(1, MAX_ROWS), "Return this many sequences."]

    repetition_penalty: Annotated[
        float | None, FACTOR, "Above 1, make tokens that have occurred less likely."
    ]
    no_repeat_ngram_size: Annotated[int | None, whole(0), "Let no run of this many tokens occur twice."]
    bad_words: Annotated[str | Sequence[str] | None, values.WORDS, "Words never to write."]
    bad_words_ids: Annotated[Sequence[Sequence[int]] | None, values.PHRASES, "Runs of tokens never to write."]
    suppress_tokens: Annotated[Sequence[int] | None, TOKEN_IDS, "Tokens never to write."]
    forced_bos_token_id: Annotated[int | None, whole(0), "The token that follows the decoder's start token."]
    forced_eos_token_id: Annotated[
        int | Sequence[int] | None, TOKEN_IDS, "The last token at the length limit."
    ]
    renormalize_logits: Annotated[bool | None, FLAG, "Normalise the scores again after all processing."]
    processors: Annotated[Sequence[Processor] | None, values.FUNCTIONS, "Your own logits processors."]

    logprobs: Annotated[bool | None, FLAG, "Give each token's log-probability."]
    on_token: Annotated[OnToken | None, values.FUNCTION, "Gets each chunk, and stops by returning False."]

    truncate: Annotated[bool | None, FLAG, "Cut a prompt that is too long, instead of refusing it."]
    max_prompt_tokens: Annotated[int | None, whole(1), "A limit on the prompt, below the model's own."]
    prefill_window: Annotated[int | None, whole(1), "Read a long prompt this many tokens at a time."]
    batch_size: Annotated[int | None, whole(1, MAX_ROWS), "Run at most this many rows at once."]
    shortcuts: Annotated[
        bool | Collection[str] | None,
        values.SHORTCUT_NAMES,
        "Which speed shortcuts to take: true, false, or a list out of drafts and refill.",
    ]


@dataclass(frozen=True)
class Option:
    """One option, for a form or a flag."""

    name: str
    kind: Kind
    help: str

    @property
    def type(self) -> ValueType:
        return self.kind.type

    def read(self, value: object) -> Any:
        try:
            return None if value is None else self.kind.read(value)
        except ValueError:
            raise OptionError(
                f"{self.name} must be {self.kind.expected}, not {reprlib.repr(value)}."
            ) from None


OPTIONS = {
    name: Option(name, *hint.__metadata__)
    for name, hint in get_type_hints(Options, include_extras=True).items()
}


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            close = get_close_matches(str(name).lower(), known, n=1)
            advice = (
                f"Did you mean {close[0]!r}?" if close else f"The options are {', '.join(sorted(known))}."
            )
            raise OptionError(f"Unknown option {name!r}. {advice}")


def read_options(options: Mapping[str, object]) -> dict[str, Any]:
    """Check each name and each value on its own, which needs no model."""
    refuse_unknown(options, OPTIONS)
    return {name: OPTIONS[name].read(value) for name, value in options.items()}
