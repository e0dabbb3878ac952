"""Other tools' exports. Each layout is a small reader that gives a manifest."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.exports.groups import Group, GroupRunner
from inkhorn.model.exports.layouts.export import Export, Layout, Query
from inkhorn.model.fetched import FetchedModel, check_size
from inkhorn.model.load_options import LAYOUTS, LoadOptions
from inkhorn.model.manifest import MANIFEST_NAME, Manifest, Precision, Stage, Variant
from inkhorn.model.plan import StagePlan
from inkhorn.runtime import host
from inkhorn.runtime.interface import Engine, FileSpec, Folder, Tokenizer
from inkhorn.runtime.names import check_name
from inkhorn.runtime.progress import OnProgress, Progress, notify
from inkhorn.tracing import span

_LAYOUTS: dict[str, Layout] = {name: import_module(f"{__name__}.{name}").LAYOUT for name in LAYOUTS}
_USUAL_DATA_ENDINGS = ("_data", ".data")
_LONGEST_NAME = 260
# As they stand in the protobuf: a tensor's "location" entry, and a node's operator.
_LOCATION = b"\n\x08location\x12"
_QUANTISED = [
    bytes([0x22, len(operator)]) + operator.encode()
    for operator in ("MatMulInteger", "MatMulNBits", "DequantizeLinear", "DynamicQuantizeMatMul")
]


async def fetch_export(
    folder: Folder, precision: Precision | None, on_progress: OnProgress | None, options: LoadOptions
) -> FetchedModel:
    names = folder.names()
    name = (options.get("layout") or _recognise(folder, names)).lower()
    layout = _LAYOUTS[name]
    for option, given, known in (
        ("files", options.get("files"), layout.file_roles),
        ("ports", options.get("ports"), layout.port_roles),
    ):
        for role in set(given or ()) - set(known):
            raise OptionError(
                f"The {name} layout has no {role!r} among its {option}. It has: {', '.join(known) or 'none'}."
            )
    query = Query(folder, names, precision, options)
    with span("read layout", "load"):
        export = await layout.read(query)
    with span("start runtime", "load"):
        engine = await host.engine.open_engine(options.get("threads"))
    with span("download", "load"):
        fetched = await _fetch_files(export, folder, engine, on_progress)
    query.check_precision(fetched.precision)
    return fetched


def _recognise(folder: Folder, names: Sequence[str] | None) -> str:
    if names is None:
        raise ModelError(
            f"{folder.location} has no {MANIFEST_NAME}. Check the address. For another tool's export, "
            f"say which with layout= (--layout): {', '.join(LAYOUTS)}."
        )
    for name in LAYOUTS:
        if _LAYOUTS[name].recognises(names):
            return name
    graphs = [name for name in names if name.endswith(".onnx")]
    raise ModelError(
        f"The graphs in {folder.location} are in no layout that Inkhorn knows: "
        f"{', '.join(graphs[:20]) or 'none'}. "
        f"Say which it is with layout= ({', '.join(LAYOUTS)}), and name the graphs with files=."
    )


async def _fetch_files(
    export: Export, folder: Folder, engine: Engine, on_progress: OnProgress | None
) -> FetchedModel:
    """No list names the weights: each graph does, inside."""
    graphs = [stage.graph for stage in export.stages]
    # Weights under the usual names come with the graphs, so that the progress counts them.
    usual = [name + end for name in graphs for end in _USUAL_DATA_ENDINGS if await folder.has(name + end)]
    size = earlier = 0

    async def report(progress: Progress) -> None:
        nonlocal size
        size = earlier + progress.total
        check_size(engine, export.manifest.name, size)
        # The fraction must not fall, so it waits just short of its end while other weights follow.
        if not earlier and progress.loaded < progress.total:
            await notify(on_progress, progress)

    names = dict.fromkeys([*export.manifest.tokenizer.files.values(), *graphs, *usual])
    files = await folder.fetch([FileSpec(name) for name in names], report)
    markers = [_LOCATION, *([] if export.precision else _QUANTISED)]
    found = {graph: await engine.search(files[graph], markers, _LONGEST_NAME) for graph in graphs}
    stages = [replace(stage, data=_locations(found[stage.graph][0], folder)) for stage in export.stages]
    parts = _places(stages, folder)
    if others := [FileSpec(name) for (name,) in parts.values() if name not in files]:
        earlier = size
        files |= await folder.fetch(others, report)
    await notify(on_progress, Progress(size, size))

    quantised = any(any(hits[1:]) for hits in found.values())
    precision: Precision = export.precision or ("int8" if quantised else "fp32")
    variants = {precision: Variant(tuple(stages), (), "none")}
    manifest = replace(export.manifest, variants=variants, files=tuple(map(FileSpec, files)), parts=parts)
    return FetchedModel(engine, manifest, precision, files, size, export.wire, partial(_complete, engine))


def _locations(tails: Sequence[bytes], folder: Folder) -> tuple[str, ...]:
    """Each tail starts with a string: its length in one byte or two, and its text."""
    names = set()
    for tail in filter(None, tails):
        start, length = (1, tail[0]) if tail[0] < 128 else (2, tail[0] - 128 + 128 * sum(tail[1:2]))
        names.add(check_name(tail[start : start + length].decode(errors="replace"), folder.location))
    return tuple(sorted(names))


def _places(stages: Sequence[Stage], folder: Folder) -> dict[str, tuple[str, ...]]:
    """A graph names its weights from where it lies."""
    places: dict[str, tuple[str, ...]] = {}
    for stage in stages:
        for name in stage.data:
            place = (posixpath.normpath(posixpath.join(posixpath.dirname(stage.graph), name)),)
            if places.setdefault(name, place) != place:
                raise ModelError(
                    f"Two graphs in {folder.location} keep different weights in files called {name}."
                )
    return places


def _complete(engine: Engine, manifest: Manifest, plan: StagePlan, tokenizer: Tokenizer) -> Manifest:
    """Add what the configs may leave out, but the graphs and the tokenizer know."""
    declared = plan.ports_giving("later")["logits"].size(2)
    generation = manifest.generation
    if "eos_token_id" not in generation and manifest.decoder_start_id is not None:
        generation = generation | {"eos_token_id": tokenizer.encode("")[-1:]}
    vocab_size = declared or manifest.vocab_size or _width_of_logits(engine, manifest, plan)
    return replace(manifest, vocab_size=vocab_size, generation=generation)


def _width_of_logits(engine: Engine, manifest: Manifest, plan: StagePlan) -> int:
    runner, token = GroupRunner(plan, engine, manifest.pad_id), np.zeros((1, 1), np.int64)
    group = Group(token[:, :0], (0,)) if manifest.decoder_start_id is None else runner.encode([[0]])
    _, (logits,) = runner.run(group, token, 1, hidden=False)
    return int(logits.shape[-1])
