import warnings

import pytest

from inkhorn import SegmentWarning
from inkhorn.tasks.warning import warn


async def shown_of_three(*rule):
    with warnings.catch_warnings(record=True) as shown:
        warnings.resetwarnings()  # as in a program that sets no filter
        if rule:
            warnings.simplefilter(*rule)
        for _ in range(3):
            await warn(None, SegmentWarning(1, "Kept untranslated."))
    return len(shown)


async def test_the_same_warning_is_shown_each_time():
    assert await shown_of_three() == 3


async def test_the_programs_filters_still_decide():
    assert await shown_of_three("ignore", SegmentWarning) == 0
    assert await shown_of_three("once") == await shown_of_three("module") == 1
    with pytest.raises(SegmentWarning):
        await shown_of_three("error")


def test_a_warning_cannot_command_a_terminal():
    assert str(SegmentWarning(2, "\x1b[2J")) == r"Line 2: \x1b[2J"
