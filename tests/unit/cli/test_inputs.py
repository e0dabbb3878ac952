"""Standard input is read rightly, or refused."""

import io
import sys

import pytest

from inkhorn import DocumentError, InkhornError
from inkhorn.cli.inputs import piped_lines, read_prompt

LINES = ["Wczoraj pojechaliśmy do Łodzi, żeby odwiedzić babcię.", "Dziękuję."]


async def lines_of(encoding):
    return [line.strip() async for line in piped_lines(encoding) if line.strip()]


@pytest.fixture
def feed(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "ascii"))


@pytest.mark.parametrize(
    ("saved", "named"), [("utf-8-sig", None), ("utf-16", None), ("cp852", "cp852"), ("utf-8-sig", "utf-8")]
)
async def test_a_prompt_and_a_conversation_get_the_right_letters(feed, saved, named):
    data = "".join(f"{line}\r\n" for line in LINES).encode(saved)
    feed(data)
    assert await lines_of(named) == LINES
    feed(data)
    assert await read_prompt(named) == "\n".join(LINES)


@pytest.mark.parametrize("read", [lines_of, read_prompt])
@pytest.mark.parametrize("named", [None, "utf-8"])
async def test_damaged_and_endless_input_is_refused(feed, monkeypatch, read, named):
    feed("Die Tür ist schön, grün und gro".encode() + b"\xc3\n")
    with pytest.raises(DocumentError, match=r"damaged|is not in"):
        await read(named)
    feed(b"word " * 1_200_000)
    with pytest.raises(InkhornError, match="limit is 5,000,000"):
        await read(named)
    with open("/dev/zero") as zeros:  # noqa: PTH123
        monkeypatch.setattr(sys, "stdin", zeros)
        with pytest.raises(InkhornError, match="limit"):
            await read(named)
