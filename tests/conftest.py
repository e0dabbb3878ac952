"""Real models for all tests. Conversions stay in the user's cache, so only the first run pays for them."""

import pytest

import inkhorn

T5_SMALL = "google-t5/t5-small"


@pytest.fixture(scope="session")
async def t5_int8():
    async with await inkhorn.load(T5_SMALL, precision="int8", threads=1) as model:
        yield model


@pytest.fixture(scope="session")
async def t5_fp32():
    async with await inkhorn.load(T5_SMALL, precision="fp32", threads=1) as model:
        yield model
