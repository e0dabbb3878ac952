import random

import pytest

from inkhorn import Translator
from tests.support.translating import FunctionModel, backwards

PARTS = ["The door is big.", "We saw the old house.", "Stop it now.", "It costs 12 euros.", "42", "你好。"]


def inventing(sentence):
    return (
        "Das Zimmer war sehr sauber und ruhig, " * 9 if sentence.startswith("Stop") else backwards(sentence)
    )


@pytest.mark.parametrize("seed", range(5))
async def test_the_pieces_make_the_checked_text(seed):
    chance, pieces = random.Random(seed), []
    text = "".join(chance.choice([" ", "\n", "\r\n\r\n  "]) + chance.choice(PARTS) for _ in range(30)) + "\n"
    translator = Translator([FunctionModel(inventing)])
    arguments = {"source": "en", "on_warning": lambda warning: None}
    result = await translator.translate(text, "de", on_text=pieces.append, **arguments)
    assert "".join(pieces) == result.text == (await translator.translate(text, "de", **arguments)).text
    assert len(pieces) > 10 and all(pieces) and "Zimmer" not in result.text


async def test_the_start_of_a_long_text_comes_before_its_end_is_translated():
    model, asked = FunctionModel(), []
    text = " ".join(f"This is house number {number}." for number in range(300))
    await Translator([model]).translate(text, "de", on_text=lambda piece: asked.append(len(model.asked)))
    assert asked[0] < len(model.asked) / 4
