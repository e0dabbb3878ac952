"""What the page's Python decides: settings, pace, the timeline, and which models stay open."""

import asyncio
from itertools import product

import pytest

from inkhorn.app.page import settings, timeline
from inkhorn.app.page.labels import naming_fields
from inkhorn.app.page.pace import Pace
from inkhorn.decoding.options import read_options
from inkhorn.errors import OptionError
from inkhorn.tracing import span
from tests.support.table_model import scripted, table_model


@pytest.mark.parametrize(
    ("task", "strategy"), list(product(["translate", "summarize", "chat", "prompt"], settings.STRATEGIES))
)
async def test_a_form_shows_as_grey_values_what_it_uses_while_empty(task, strategy):
    fields = await settings.describe(print, task, strategy)
    options = settings.options_for(task, {"strategy": strategy})
    read_options(options)
    shown = {field.name: field.placeholder for field in fields if field.placeholder}
    fixed = settings.STRATEGIES[strategy].fixed
    assert shown == {name: str(value) for name, value in options.items() if name not in fixed}


def test_a_form_is_read_as_people_fill_it_in():
    form = {"strategy": "sampling", "temperature": " 0,5 ", "stop_strings": r"\n, The end,", "num_beams": "9"}
    options = settings.options_for("prompt", form)
    assert options["temperature"] == 0.5
    assert options["stop_strings"] == ["\n", "The end"]
    assert options["num_beams"] == 1  # left over from another strategy, and not shown


@pytest.mark.parametrize("typed", ["many", "0", "2.5", "-1"])
def test_a_bad_value_is_named_by_its_label(typed):
    with pytest.raises(OptionError, match=f"“Beams” must be .*, not {typed}"):
        settings.options_for("translate", {"strategy": "beam", "num_beams": typed})


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("num_return_sequences=9 is more than num_beams=4.", "“Sequences” (9) is more than “Beams” (4)."),
        (
            "force_words has 'seed😀', which it can't spell.",
            "“Required words” has 'seed😀', which it can't spell.",
        ),
        ("The options rule out all. Loosen bad_words.", "the options rule out all. Loosen “Banned words”."),
    ],
)
def test_options_that_clash_are_named_by_their_labels(message, shown):
    with pytest.raises(OptionError) as caught, naming_fields():
        raise OptionError(message)
    assert str(caught.value) == f"In Settings, {shown}"


@pytest.mark.parametrize("strategy", settings.STRATEGIES)
async def test_no_refusal_of_a_form_names_an_option(strategy):
    model, _ = table_model(scripted([3]))
    refusals = []
    fields = [field for field in await settings.describe(print, "prompt", strategy) if field.numeric]
    for field, typed in product(fields, ["0", "1", "3", "-1", "5000"]):
        try:
            options = settings.options_for("prompt", {"strategy": strategy, field.name: typed})
            with naming_fields():
                await model.generate([2], **options | {"max_new_tokens": 2})
        except OptionError as error:
            refusals.append(str(error))
    assert refusals
    assert [refusal for refusal in refusals if "_" in refusal] == []


def test_required_words_bring_their_beams():
    assert settings.options_for("prompt", {"force_words": "Haus"})["num_beams"] == 4


@pytest.mark.parametrize("strategy", settings.STRATEGIES)
def test_required_words_that_were_saved_for_translations_are_not_applied(strategy):
    saved = {"strategy": strategy, "force_words": "Haus"}
    assert settings.options_for("translate", saved) == settings.options_for(
        "translate", {"strategy": strategy}
    )


def test_the_time_left_counts_only_this_runs_work():
    reports, now = [], 0.0
    pace = Pace(reports.append, lambda: now)
    pace.start_at(0.5)
    now = 0.01
    pace.reach(0.501)
    assert (reports[-1]["fraction"], reports[-1]["seconds_left"]) == (0.501, None)
    now = 3.0
    pace.reach(0.502)
    assert (reports[-1]["fraction"], reports[-1]["seconds_left"]) == (0.502, None)
    now, pace.tokens = 10.0, 300
    pace.reach(0.6)
    assert reports[-1]["seconds_left"] == pytest.approx(40)
    assert reports[-1]["tokens_per_second"] == 30
    pace.finish()
    assert (reports[-1]["fraction"], reports[-1]["seconds_left"]) == (1, None)


def test_a_lane_joins_the_bars_that_touch():
    spans = [("a", 1000, 1000), ("a", 2000, 1000), ("b", 3000, 1000), ("a", 4000, 1000)]
    milliseconds, [a, b] = timeline.lay_out([{"name": n, "ts": ts, "dur": dur} for n, ts, dur in spans])
    assert milliseconds == 4
    assert a == timeline.Lane("a", 3, 3, [(0, 0.5), (0.75, 0.25)])
    assert b == timeline.Lane("b", 1, 1, [(0.5, 0.25)])


async def test_the_timeline_of_a_long_request_is_bounded_and_says_so(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_EVENTS", 5)
    with timeline.recording("Book"):
        for _ in range(50):
            with span("decoder", "stage"):
                await asyncio.sleep(0.0001)
    drawn = await timeline.last(print)
    assert sum(lane.runs for lane in drawn["lanes"]) == 5
    assert "first 5 steps" in drawn["note"]
