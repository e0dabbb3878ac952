"""Files that the person opens."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from inkhorn.errors import EncodingError


@contextmanager
def offering_encodings() -> Iterator[None]:
    """Have an `EncodingError` point to the page's list of encodings, and not to a flag or an argument."""
    try:
        yield
    except EncodingError as error:
        sentences = re.split(r"(?<=\.) (?=[A-Z])", str(error))
        cause = [each for each in sentences if not re.search(r"--encoding|encoding=", each)]
        raise EncodingError(" ".join([*cause, "You can choose its encoding under its name."])) from error
