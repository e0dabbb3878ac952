"""What the page calls each option, in the order of its form."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from inkhorn.errors import OptionError

LABELS = {
    "force_words": "Required words",
    "bad_words": "Banned words",
    "num_beams": "Beams",
    "num_beam_groups": "Groups",
    "diversity_penalty": "Diversity penalty",
    "penalty_alpha": "Penalty alpha",
    "temperature": "Temperature",
    "top_p": "Top-p",
    "top_k": "Top-k",
    "num_return_sequences": "Sequences",
    "max_new_tokens": "Longest answer",
    "min_new_tokens": "Shortest answer",
    "stop_strings": "Stop at",
    "min_p": "Min-p",
    "typical_p": "Typical-p",
    "seed": "Seed",
    "length_penalty": "Length penalty",
    "early_stopping": "Early stopping",
    "repetition_penalty": "Repetition penalty",
    "no_repeat_ngram_size": "No repeated n-grams",
}
# `do_sample` has no field: the strategy sets it.
_PHRASES = {"do_sample=True": "a sampling strategy", "do_sample=False": "a strategy that does not sample"}
# What is in quotes is the person's own text.
_MENTION = re.compile(
    rf"(?<!\w)'.*?'|{'|'.join(_PHRASES)}|\b(?P<name>{'|'.join(LABELS)})\b(?:=(?P<value>[\d.]*\d))?"
)


def _label(mention: re.Match[str]) -> str:
    if not mention["name"]:
        return _PHRASES.get(mention[0], mention[0])
    return f"“{LABELS[mention['name']]}”" + (f" ({mention['value']})" if mention["value"] else "")


def in_form_terms(message: str) -> str:
    return _MENTION.sub(_label, message)


@contextmanager
def naming_fields() -> Iterator[None]:
    """Have an `OptionError` name the form's fields, since the page never shows the options' own names."""
    try:
        yield
    except OptionError as error:
        message = in_form_terms(str(error))
        if message == str(error):
            raise
        raise OptionError(f"In Settings, {message[0].lower()}{message[1:]}") from error
