"""What the Prompt tab says when a model writes nothing."""

from types import SimpleNamespace

import pytest

from inkhorn.app.page.prompting import _explain_silence


@pytest.mark.parametrize(
    ("finish_reason", "lacks_template", "advice"),
    [
        ("end", True, "as a chat message"),
        ("end", False, "“Shortest answer”"),
        ("stop", True, "“Stop at”"),
        ("length", True, "blank space"),
    ],
)
def test_an_empty_answer_is_explained_by_how_it_ended(finish_reason, lacks_template, advice):
    assert advice in _explain_silence(SimpleNamespace(finish_reason=finish_reason), lacks_template)
