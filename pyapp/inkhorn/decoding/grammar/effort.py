"""A bound on the work of preparing a constraint, in steps, so that every device refuses the same ones."""

from inkhorn.errors import OptionError

MAX_STEPS = 300_000


class Effort:
    def __init__(self, subject: str) -> None:
        self.subject = subject  # starts the sentence of an error
        self._left = MAX_STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise OptionError(
                f"{self.subject} is too complex: preparing it takes more than {MAX_STEPS:,} steps. "
                "Use smaller counts of repetition and fewer alternatives."
            )
