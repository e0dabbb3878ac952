"""Every error that Inkhorn raises on purpose."""


class InkhornError(Exception):
    """The base of Inkhorn's errors. The message is written for the person who sees it."""


class OptionError(InkhornError):
    """An option is unknown, out of range, or cannot work with the others or with this model."""


class InputTooLongError(InkhornError):
    """A prompt or a text is past a limit."""


class ModelError(InkhornError):
    """A model cannot be found, converted, opened or run."""


class DownloadError(InkhornError):
    """A file could not be fetched, or is not the file that was expected."""


class DocumentError(InkhornError):
    """A document is damaged, too large, or of a kind that Inkhorn does not read."""


class EncodingError(DocumentError):
    """A text file's encoding cannot be told, or is not the one that was named. Naming it may help."""
