import asyncio
from types import SimpleNamespace

import pytest

from inkhorn.errors import DownloadError
from inkhorn.runtime.progress import Progress
from inkhorn.tasks.pool import ModelPool


class Shop:
    """A model is as large as its name is long, and the budget is 3."""

    def __init__(self):
        self.open, self.loads = [], []
        self.pool = ModelPool(self.load, 3)

    async def load(self, name, on_progress):
        if name == "missing":
            raise DownloadError("Not there.")
        await asyncio.sleep(0)
        await on_progress(Progress(len(name), len(name)))
        self.open.append(name)
        self.loads.append(list(self.open))

        async def close():
            self.open.remove(name)

        return SimpleNamespace(size=len(name), close=close)

    async def use(self, *names):
        async with self.pool.using(names):
            pass


async def test_the_longest_unused_gives_way_before_the_new_one_opens_but_one_in_use_does_not():
    shop = Shop()
    await asyncio.gather(shop.use("a"), shop.use("a"))
    for name in ("b", "a", "cc"):
        await shop.use(name)
    assert shop.loads == [["a"], ["a", "b"], ["a", "cc"]]
    async with shop.pool.using(["a"]):
        await shop.use("ddd")
        assert shop.open == ["a", "ddd"]
    await shop.use("ddd")
    assert shop.open == ["ddd"]


async def test_a_request_that_is_repeated_loads_nothing_even_past_the_budget():
    shop = Shop()
    for _ in range(3):
        await shop.use("aaa", "bb")
    assert len(shop.loads) == 2


async def test_a_model_that_cannot_be_had_does_not_cost_the_one_that_works():
    shop = Shop()
    await shop.use("aaa")
    with pytest.raises(DownloadError):
        await shop.use("missing")
    assert shop.open == ["aaa"]
