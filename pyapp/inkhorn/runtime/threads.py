"""How many threads a setting stands for."""

import os

MOST_THREADS = max(64, os.cpu_count() or 1)  # threads beyond the cores only wait for each other
_MOST_BY_DEFAULT = 4  # a step's products are too small for more to help


def thread_count(setting: int | None, cores: int) -> int:
    """A caller's setting is checked by `load`. A model's own may be meant for a larger machine."""
    if setting is None:
        return min(cores, _MOST_BY_DEFAULT)
    return min(setting, MOST_THREADS) if setting > 0 else -(cores // setting)
