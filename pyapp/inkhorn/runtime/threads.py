"""How many threads a setting stands for."""

_MOST_BY_DEFAULT = 4  # a step's products are too small for more to help


def thread_count(setting: int | None, cores: int) -> int:
    if setting is None:
        return min(cores, _MOST_BY_DEFAULT)
    return setting if setting > 0 else -(cores // setting)
