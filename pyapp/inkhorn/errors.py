"""Every error that Inkhorn raises on purpose, and how its messages and warnings reach a person."""

import re
import sys
import warnings

# All but tabs and line ends. The last two ranges reorder the text around them.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(message: str) -> str:
    r"""Write control characters as `\x1b`, so that no file or model can command a terminal."""
    return _CONTROL_CHARACTER.sub(lambda found: ascii(found[0])[1:-1], message)


def warn_each_time(warning: Warning) -> None:
    """`warnings.warn`, which by default would show only the first of two calls' equal warnings."""
    warnings.warn(warning, stacklevel=2)
    caller = sys._getframe(1)
    caller.f_globals.get("__warningregistry__", {}).pop((str(warning), type(warning), caller.f_lineno), None)


class ModelWarning(UserWarning):
    """Another model than the best is used, or a model lacks a feature."""


class InkhornError(Exception):
    """The base of Inkhorn's errors. The message is written for the person who sees it."""

    def __str__(self) -> str:
        return escape_controls(super().__str__())


class OptionError(InkhornError):
    """An option is unknown, out of range, or cannot work with the others or with this model."""


class LanguageError(OptionError):
    """No model at hand translates from or into a language."""


class InputTooLongError(InkhornError):
    """A prompt or a text is past a limit."""


class ModelError(InkhornError):
    """A model cannot be found, converted, opened or run."""


class UnknownModelError(ModelError):
    """The Hugging Face Hub has no model of this name, or does not give it."""


class DownloadError(InkhornError):
    """A file could not be fetched, or is not the file that was expected."""


class DocumentError(InkhornError):
    """A document is damaged, too large, or of a kind that Inkhorn does not read."""


class EncodingError(DocumentError):
    """A text file's encoding cannot be told, or is not the one that was named. Naming it may help."""
