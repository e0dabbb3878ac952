"""What each shortcut gives: all of them, against all but that one."""

from dataclasses import replace

from bench import workloads
from bench.figures import Figure
from bench.preparation import CHAT, TRANSLATE
from bench.sides import inkhorn_side
from inkhorn.decoding.values import SHORTCUTS


def _trials(bench):
    """By model: each workload, with the shortcuts that have no part in it."""
    return {
        TRANSLATE: [
            (workloads.sentence(bench, 8), {"refill"}),
            (workloads.text(bench), {"drafts"}),
            (workloads.typing(bench, 2), {"refill"}),
            (workloads.summary(bench, 3), {"refill"}),
        ],
        CHAT: [
            (workloads.decode(bench, 2), {"refill"}),
            (workloads.completions(bench), {"drafts"}),
            (workloads.prefill(bench), set(SHORTCUTS)),
        ],
    }


def _variants(workload, idle):
    """By what is missing from each."""
    variants = {
        f"without {name}": workload.given(shortcuts=[each for each in SHORTCUTS if each != name])
        for name in SHORTCUTS
        if name not in idle
    }
    switched = replace(workload, function="switched").given(workload=workload.function)
    if workload.model == TRANSLATE:  # the other has no ReLU
        variants["without skipping zeros"] = switched.given(skip_zeros=False)
        variants["pairs, without skipping zeros"] = switched.given(kernel="pairs", skip_zeros=False)
    return variants | {
        "the pairs kernel": switched.given(kernel="pairs"),
        "the words kernel": switched.given(kernel="words"),
        "without our operators": switched.given(operators=False),
        "ONNX Runtime alone": switched.given(operators=False, kernel="stock"),
    }


async def shortcuts(bench):
    """The speed rows with each shortcut switched off in turn, and with the slower int8 kernels."""
    for model, trials in _trials(bench).items():
        async with inkhorn_side(bench, model) as ours:
            await ours.call("load_unfused", source=model, threads=bench.threads)
            for workload, idle in trials:
                variants = _variants(workload, idle)
                entries = ((ours, each) for each in (workload, *variants.values()))
                answers = await workloads.race(bench, *entries)
                with_all, *others = ([workload.read(answer) for answer in runs] for runs in answers)
                for name, without in zip(variants, others, strict=True):
                    yield Figure(workload.label, workload.unit, with_all, without, name)
