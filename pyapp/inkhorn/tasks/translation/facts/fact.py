"""Something in a sentence that has a value which every translation must keep."""

from decimal import Decimal
from typing import Literal, NamedTuple

from inkhorn.documents.text.protection import Span

# Kind     Value
# number   a Decimal, without its sign
# time     minutes since midnight
# date     (year as written, month, day), of one in digits whose order can be told
# weekday  0 for Monday
# month    0 for January
# period   the unit of "per day"
# ratio    its terms, of a fraction or a ratio with separators in them
# code     its text: a version, an id, a phone number
# name     its text
Kind = Literal["number", "time", "date", "weekday", "month", "period", "ratio", "code", "name"]
Meaning = tuple[Kind, object]


class Fact(NamedTuple):
    kind: Kind
    value: object
    span: Span  # with its sign and its unit
    # One that is not firm may be another word, as French "neuf". It is never missed, or called made up.
    is_firm: bool = True
    other_meanings: tuple[Meaning, ...] = ()  # "5 heures" is a time, or a number
    plain: str | None = None  # a wording that models get right more often, as 17:30 for "5:30 PM"
    is_fragile: bool = False  # models garble it, so they do not get to see it
    numeral: Span = (0, 0)  # a number's own digits or words
    scale: int = 1  # of "2.5 million"
    unit: str | None = None
    is_ordinal: bool = False
    is_decade: bool = False  # "the 1960s"
    is_undecided: bool = False  # a code that could be a quantity
    quantity: Decimal | None = None  # what a code would be, read as a number
    is_either_half: bool = False  # of the day, as "four o'clock" is

    @property
    def meanings(self) -> set[Meaning]:
        return {
            (self.kind, self.value),
            *self.other_meanings,
            *(numbers(self.quantity) if self.quantity else ()),
        }


def numbers(*values: int | str | Decimal) -> tuple[Meaning, ...]:
    return tuple(("number", Decimal(value)) for value in values)


def blank(text: str, span: Span) -> str:
    """Of the same length, so that no later search finds what has been read."""
    return text[: span[0]] + "\0" * (span[1] - span[0]) + text[span[1] :]
