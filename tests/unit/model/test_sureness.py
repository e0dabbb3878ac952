import pytest

from inkhorn.model.sureness import sureness


class Pieces:
    unknown_id = 99

    def __init__(self, text):
        self.pieces = text.split(" ")

    def piece(self, token):
        return self.pieces[token]

    def decode(self, ids):
        return "".join(self.pieces[token] for token in ids).replace("▁", " ").replace("Ġ", " ")


def measure(text, logprobs):
    return sureness(list(range(len(logprobs))), logprobs, Pieces(text))


@pytest.mark.parametrize(
    ("text", "logprobs", "word"),
    [
        ("▁Der ▁Ru bb isch . ", [-1.5, -1, -1, -1, -4, -4], "Rubbisch"),
        ("ĠThe Ġca ret aker", [-1.5, -1, -1, -1], "caretaker"),
        ("▁ Kaution ▁12 5 ▁fällig", [-1, -1, -5, -5, -1.5], "Kaution"),
        ("▁l ' eau", [-1, -1, -2], "eau"),
        ("▁ 今天 天气 很好", [0, -1, -2, -1], "天气"),
        ("▁कि राया ▁है", [-1, -1, -1.5], "किराया"),
        ("▁12 .", [-1, -1], ""),
    ],
)
def test_the_weakest_word_is_whole_and_is_no_number_or_punctuation(text, logprobs, word):
    assert measure(text, logprobs).weakest_word == word


def test_doubt_in_one_word_weighs_more_than_the_same_doubt_spread_out():
    spread, heaped = measure("▁a ▁b ▁c ▁d", [-0.5] * 4), measure("▁a ▁b ▁c ▁d", [0, -2, 0, 0])
    assert (spread.score, heaped.score) == (pytest.approx(-0.35), pytest.approx(-0.65))


async def test_a_real_models_weakest_word_is_one_that_it_wrote(t5_int8):
    result = await t5_int8.generate("translate English to German: The heron waded through the reeds.")
    assert sum(result.confidences) / len(result.token_ids) == pytest.approx(result.confidence)
    found = sureness(result.token_ids, result.confidences, t5_int8.tokenizer)
    assert found.weakest_word in result.text.rstrip(".").split()
