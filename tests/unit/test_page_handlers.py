"""What the page's handlers decide: options from a form, the time left, and the timeline's lanes."""

import pytest

from inkhorn.app import timeline
from inkhorn.app.pace import Pace
from inkhorn.app.settings import STRATEGIES, describe, options_for
from inkhorn.decoding.settings import resolve
from inkhorn.errors import OptionError
from inkhorn.model.steps import Traits
from inkhorn.runtime.progress import Progress
from inkhorn.tracing import span

TRAITS = Traits(vocab_size=100, decoder_start_id=0, max_prompt_tokens=512, max_positions=512)
NAMES = {
    "": "greedy search",
    "beam": "beam search",
    "sampling": "sampling",
    "beam-sampling": "beam sampling",
    "diverse": "diverse beam search",
    "contrastive": "contrastive search",
}


@pytest.mark.parametrize("task", ["translate", "summarize", "chat", "prompt"])
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("checkpoint", [{}, {"num_beams": 4, "do_sample": True, "temperature": 0.5}])
def test_each_strategy_is_the_one_that_runs_whatever_the_other_fields_hold(task, strategy, checkpoint):
    form = {"strategy": strategy, "temperature": "0.8", "num_beams": "6", "penalty_alpha": "0.5", "seed": "1"}
    assert resolve(options_for(task, form), checkpoint, TRAITS).strategy == NAMES[strategy]


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_every_field_that_is_shown_takes_effect(strategy):
    _, *fields = await describe(print, "prompt", strategy)
    for field in fields:
        typed = field.choices[-1][0] if field.choices else "1"
        form = {"strategy": strategy, field.name: typed}
        assert options_for("prompt", form)[field.name] in (1, ["1"], "never")


def test_required_words_bring_beams():
    options = options_for("prompt", {"force_words": " Haus, guten Tag ,"})
    assert options["force_words"] == ["Haus", "guten Tag"]
    assert resolve(options, {}, TRAITS).strategy == "constrained beam search"


def test_a_decimal_comma_is_read():
    assert options_for("chat", {"strategy": "sampling", "top_p": "0,5"})["top_p"] == 0.5


@pytest.mark.parametrize("typed", ["four", "0", "2.5", "nan"])
def test_a_bad_value_is_named_by_its_label(typed):
    with pytest.raises(OptionError, match=f"“Beams” must be a whole number .* not {typed}"):
        options_for("translate", {"strategy": "beam", "num_beams": typed})


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_the_time_left_ignores_what_an_earlier_run_did():
    clock, reports = Clock(), []
    pace = Pace(reports.append, clock)
    pace.start_at(0.5)
    clock.now = 10
    pace.reach(0.6)
    assert reports[-1]["seconds_left"] == pytest.approx(40)
    pace.finish()
    assert (reports[-1]["fraction"], reports[-1]["seconds_left"]) == (1, None)


def test_speed_leaves_out_the_reading_of_the_prompt():
    clock, reports = Clock(), []
    pace = Pace(reports.append, clock)
    clock.now = 8
    pace.advance(Progress(500, 500))
    clock.now = 10
    pace.count(60)
    assert reports[-1]["tokens_per_second"] == 30


def test_lanes_join_steps_that_touch():
    steps = [("step", 1200, 300), ("encode", 1000, 200), ("step", 1500, 100), ("step", 1900, 100)]
    total, (encode, step) = timeline.lay_out([{"ph": "X", "name": n, "ts": t, "dur": d} for n, t, d in steps])
    assert (total, encode.name, step.runs, step.milliseconds) == (1, "encode", 3, 0.5)
    assert step.bars == [pytest.approx((0.2, 0.4)), pytest.approx((0.9, 0.1))]


async def test_a_long_request_keeps_its_first_steps_and_says_so(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_EVENTS", 5)
    with timeline.recording("Translation"):
        for _ in range(9):
            with span("step", "stage"):
                pass
    drawn = await timeline.last(print)
    assert "first 5 steps" in drawn["note"]
    assert [lane.runs for lane in drawn["lanes"] if lane.name == "step"] == [5]
