"""Closing a model while calls are under way."""

from collections.abc import Callable

from inkhorn.errors import ModelError


class Lease:
    """Calls hold it while they work. After `close` they fail at their next step, and the last one frees."""

    def __init__(self, name: str, free: Callable[[], None]) -> None:
        self.closed = False
        self._name = name
        self._free = free
        self._holders = 0

    def check(self) -> None:
        if self.closed:
            raise ModelError(f"The model {self._name} is closed. Load it again to use it.")

    def close(self) -> None:
        if not self.closed:
            with self:
                self.closed = True

    def __enter__(self) -> None:
        self.check()
        self._holders += 1

    def __exit__(self, *error: object) -> None:
        self._holders -= 1
        if self.closed and not self._holders:
            self._free()
