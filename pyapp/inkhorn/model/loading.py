"""From a folder to open sessions and a tokenizer."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TypedDict

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.manifest import MANIFEST_NAME, PRECISIONS, Manifest, Precision, parse_manifest
from inkhorn.model.plan import StagePlan
from inkhorn.model.staged import StagedModel
from inkhorn.runtime import host
from inkhorn.runtime.interface import Folder, Session, Tokenizer
from inkhorn.runtime.progress import OnProgress
from inkhorn.runtime.tokenizers import open_tokenizer
from inkhorn.tracing import span


class LoadOptions(TypedDict, total=False):
    threads: int | None


@dataclass(frozen=True)
class OpenModel:
    manifest: Manifest
    precision: Precision
    tokenizer: Tokenizer
    plan: StagePlan
    language_model: StagedModel

    def close(self) -> None:
        self.plan.close()
        self.tokenizer.close()


def check_load_options(precision: object, options: Mapping[str, object]) -> None:
    if precision is not None and precision not in PRECISIONS:
        raise OptionError(f"precision must be 'int8', 'fp32' or None, not {precision!r}.")
    known = LoadOptions.__annotations__
    for name in options.keys() - known.keys():
        raise OptionError(
            f"Unknown option '{name}' for load. It takes: precision, on_progress, {', '.join(known)}."
        )
    threads = options.get("threads")
    if threads is not None and (type(threads) is not int or threads == 0):
        raise OptionError(f"threads must be a count, or -n for the cores divided by n, not {threads!r}.")


async def is_checkpoint(folder: Folder) -> bool:
    """Whether the folder is on disk and holds no graphs, so that it must be converted first."""
    if await folder.has(MANIFEST_NAME):
        return False
    names = folder.names()
    return names is not None and not any(name.endswith(".onnx") for name in names)


async def open_model(
    folder: Folder, precision: Precision | None, on_progress: OnProgress | None, options: LoadOptions
) -> OpenModel:
    data = await folder.read(MANIFEST_NAME)
    if data is None:
        raise ModelError(
            f"{folder.location} has no {MANIFEST_NAME}. `inkhorn convert` makes a model's folder."
        )
    manifest = parse_manifest(data, folder.location)
    precision = precision or next(known for known in PRECISIONS if known in manifest.variants)
    if precision not in manifest.variants:
        raise ModelError(
            f"{manifest.name} in {folder.location} has no {precision} graphs, only "
            f"{', '.join(manifest.variants)}. Convert it with --precision {precision}."
        )
    engine = await host.engine.open_engine(options.get("threads"))
    needed = manifest.files_of(precision)
    size = sum(file.size or 0 for file in needed)
    if engine.max_model_bytes is not None and size > engine.max_model_bytes:
        raise ModelError(
            f"{manifest.name} in {precision} is {size / 1e6:,.0f} MB, too large for WebAssembly's memory "
            f"(the limit is {engine.max_model_bytes / 1e6:,.0f} MB). Use int8 or a smaller model."
        )
    with span("download", "load"):
        files = await folder.fetch(needed, on_progress)
    shards = {name: [files[at] for at in manifest.shards_of(name)] for name in manifest.names_of(precision)}

    with ExitStack() as on_failure:
        spec, variant = manifest.tokenizer, manifest.variants[precision]
        with span("open tokenizer", "load"):
            by_role = {role: shards[name][0] for role, name in spec.files.items()}
            tokenizer = await open_tokenizer(spec.kind, by_role, spec.settings)
        on_failure.callback(tokenizer.close)
        sessions: dict[str, Session] = {}
        for stage in variant.stages:
            settings = replace(stage.settings, threads=options.get("threads") or stage.settings.threads)
            with span(f"create session {stage.name}", "load"):
                weights = {name: shards[name] for name in stage.data}
                sessions[stage.name] = await engine.open_session(shards[stage.graph], weights, settings)
            on_failure.callback(sessions[stage.name].close)
        plan = StagePlan(variant, sessions)
        opened = OpenModel(manifest, precision, tokenizer, plan, StagedModel(manifest, plan, engine))
        on_failure.pop_all()
    return opened
