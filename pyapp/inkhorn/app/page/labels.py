"""Messages in which options go by the labels of the page's form."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from inkhorn.decoding.options import OPTIONS
from inkhorn.errors import OptionError

LABELS = {name: option.form.label for name, option in OPTIONS.items() if option.form}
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
