import pytest

import inkhorn
from inkhorn.runtime.threads import MOST_THREADS, thread_count


@pytest.mark.parametrize(
    "options", [{"threads": 5000}, {"inter_op_threads": 5000}, {"stages": {"encoder": {"threads": 5000}}}]
)
async def test_too_many_threads_are_refused_before_the_model_is_looked_for(options, tmp_path):
    with pytest.raises(inkhorn.OptionError, match=f"up to {MOST_THREADS}"):
        await inkhorn.load(tmp_path / "gone", **options)


def test_a_models_own_setting_is_held_to_the_limit():
    assert [thread_count(setting, 6) for setting in (None, 8, -4, 5000)] == [4, 8, 2, MOST_THREADS]
