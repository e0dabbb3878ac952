"""What a new logit filter can rely on."""

import numpy as np
import pytest

from inkhorn.decoding import filters
from inkhorn.decoding.strategies import strategy_of
from tests.support.table_model import STRATEGIES, VOCAB, random_table, table_model

SIZE = 3 * VOCAB
PIECES = [b"", b"", *(f" w{number}".encode() for number in range(SIZE - 2))]


class NoMultipleOfThree(filters.LogitFilter):
    """The sum of the tokens is its state."""

    active = True

    def __init__(self, settings, texts):
        self.top_tokens = strategy_of(settings).top_tokens(settings)

    def start(self, prompt):
        return 0

    def advance(self, state, token):
        return state + token

    def banned(self, prompt, written, state):
        assert state == sum(written)
        return [token for token in range(SIZE) if (state + token) % 3 == 0]


class StopsEarly(NoMultipleOfThree):
    def apply(self, prompt, written, state, scores):
        super().apply(prompt, written, state, scores)
        if self.top_tokens:
            scores[np.argsort(-scores)[self.top_tokens :]] = -np.inf


@pytest.mark.parametrize("options", STRATEGIES.values(), ids=STRATEGIES)
async def test_a_filter_has_a_state_for_each_hypothesis_and_may_stop_at_the_top_tokens(options, monkeypatch):
    def as_processor(token_ids, scores):
        return np.where((token_ids.sum(axis=1)[:, None] + np.arange(SIZE)) % 3, scores, -np.inf)

    options = options | {"max_new_tokens": 8} | ({"top_k": 4} if options.get("do_sample") else {})
    for seed in range(4):
        model, _ = table_model(random_table(seed, SIZE), pieces=PIECES)
        expected = await model.generate_batch([[2], [3, 4]], processors=[as_processor], **options)
        for kind in (NoMultipleOfThree, StopsEarly):
            with monkeypatch.context() as patch:
                patch.setattr("inkhorn.decoding.search.FILTERS", [*filters.FILTERS, kind])
                assert await model.generate_batch([[2], [3, 4]], **options) == expected
                assert await model.generate([2], draft=expected[0].token_ids, **options) == expected[0]


async def test_logits_are_fetched_only_where_a_filter_rejects_the_best_token(monkeypatch):
    monkeypatch.setattr("inkhorn.decoding.search.FILTERS", [NoMultipleOfThree])
    wanted = [4, 3, 5, 3]  # the third would make 12
    model, inner = table_model(lambda _, written: -abs(np.arange(SIZE) - wanted[len(written)]), pieces=PIECES)
    assert (await model.generate([2], max_new_tokens=4, shortcuts=False)).token_ids == [4, 3, 4, 3]
    assert [call[0] for call in inner.calls[1:]] == ["pick", "pick", "pick", "step", "pick"]
