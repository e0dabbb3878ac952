"""Files that the person opens."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from inkhorn.errors import EncodingError


def without_flags(error: Exception) -> str:
    """Its message, less any advice to name an encoding by a flag or an argument."""
    sentences = re.split(r"(?<=\.) (?=[A-Z])", str(error))
    return " ".join(each for each in sentences if not re.search(r"--encoding|encoding=", each))


@contextmanager
def offering_encodings() -> Iterator[None]:
    """Have an `EncodingError` point to the page's list of encodings, and not to a flag or an argument."""
    try:
        yield
    except EncodingError as error:
        raise EncodingError(f"{without_flags(error)} You can choose its encoding under its name.") from error
