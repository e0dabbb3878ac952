"""From a folder to open sessions and a tokenizer."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.checking import check_plan
from inkhorn.model.exports.model import ExportModel
from inkhorn.model.fetched import FetchedModel, check_size
from inkhorn.model.interface import LanguageModel
from inkhorn.model.load_options import LoadOptions, export_options, settings_of
from inkhorn.model.manifest import (
    MANIFEST_NAME,
    PRECISIONS,
    Manifest,
    Precision,
    Stage,
    check_limits,
    parse_manifest,
)
from inkhorn.model.plan import StagePlan
from inkhorn.model.static.model import StaticModel
from inkhorn.runtime import host
from inkhorn.runtime.interface import Folder, Session, SessionSettings, Tokenizer
from inkhorn.runtime.progress import OnProgress
from inkhorn.runtime.tokenizers import open_tokenizer
from inkhorn.tracing import span

_WEIGHTS = (".safetensors", "pytorch_model.bin", "pytorch_model.bin.index.json")


@dataclass(frozen=True)
class OpenModel:
    manifest: Manifest
    precision: Precision
    size: int
    tokenizer: Tokenizer
    plan: StagePlan
    language_model: LanguageModel

    def close(self) -> None:
        self.plan.close()
        self.tokenizer.close()


def is_checkpoint(folder: Folder, options: LoadOptions) -> bool:
    """Whether the folder must be converted first. Beside a checkpoint, graphs in a subfolder do not count."""
    names = folder.names()
    if names is None or MANIFEST_NAME in names or export_options(options):
        return False
    at_top = [name for name in names if "/" not in name]
    telling = at_top if any(name.endswith(_WEIGHTS) for name in at_top) else names
    return not any(name.endswith(".onnx") or name == "genai_config.json" for name in telling)


async def open_model(
    folder: Folder, precision: Precision | None, on_progress: OnProgress | None, options: LoadOptions
) -> OpenModel:
    with span("read manifest", "load"):
        data = None if options.get("layout") else await folder.read(MANIFEST_NAME)
    if data is None:
        from inkhorn.model.exports.layouts import fetch_export  # most pages never need it

        fetched = await fetch_export(folder, precision, on_progress, options)
    else:
        fetched = await _fetch(folder, parse_manifest(data, folder.location), precision, on_progress, options)

    manifest, variant = fetched.manifest, fetched.manifest.variants[fetched.precision]
    open_stage = partial(_open_stage, fetched, settings_of(variant.stages, options))
    with ExitStack() as on_failure:
        spec = manifest.tokenizer
        with span("open tokenizer", "load"):
            by_role = {role: fetched.shards_of(name)[0] for role, name in spec.files.items()}
            tokenizer = await open_tokenizer(spec.kind, by_role, spec.settings)
        on_failure.callback(tokenizer.close)
        sessions: dict[str, Session] = {}
        for stage in variant.stages:
            if stage.name in sessions:
                raise ModelError(f"{manifest.name} has two stages called {stage.name!r}.")
            sessions[stage.name] = await open_stage(stage, False)
            on_failure.callback(sessions[stage.name].close)
        with span("check plan", "load"):
            variant = fetched.wire(variant.stages, sessions) if fetched.wire else variant
            variant = check_plan(variant, sessions, has_encoder=manifest.decoder_start_id is not None)
            manifest = replace(manifest, variants=manifest.variants | {fetched.precision: variant})
            plan = StagePlan(variant, sessions, open_stage)
            manifest = fetched.complete(manifest, plan, tokenizer) if fetched.complete else manifest
            check_limits(manifest)
            manifest = _limited(manifest, options.get("max_prompt_tokens"))
            kind = StaticModel if variant.cache_style == "in_place" else ExportModel
            language_model = kind(manifest, plan, fetched.engine)
        on_failure.pop_all()
    return OpenModel(manifest, fetched.precision, fetched.size, tokenizer, plan, language_model)


async def _fetch(
    folder: Folder,
    manifest: Manifest,
    precision: Precision | None,
    on_progress: OnProgress | None,
    options: LoadOptions,
) -> FetchedModel:
    for name in export_options(options):
        raise OptionError(
            f"{name} is for another tool's export, but {folder.location} has an {MANIFEST_NAME}. "
            "Leave it out, or give layout too."
        )
    precision = precision or next(known for known in PRECISIONS if known in manifest.variants)
    if precision not in manifest.variants:
        raise ModelError(
            f"{manifest.name} in {folder.location} has no {precision} graphs, only "
            f"{', '.join(manifest.variants)}. Convert it with --precision {precision}."
        )
    with span("start runtime", "load"):
        engine = await host.engine.open_engine(options.get("threads"))
    needed = manifest.files_of(precision)
    size = sum(file.size or 0 for file in needed)
    check_size(engine, f"{manifest.name} in {precision}", size)
    with span("download", "load"):
        files = await folder.fetch(needed, on_progress)
    return FetchedModel(engine, manifest, precision, files, size)


async def _open_stage(
    fetched: FetchedModel, settings: Mapping[str, SessionSettings], stage: Stage, profiled: bool
) -> Session:
    graph = fetched.shards_of(stage.graph)
    weights = {name: fetched.shards_of(name) for name in stage.data}
    with span(f"create session {stage.name}", "load"):
        return await fetched.engine.open_session(graph, weights, settings[stage.name], profiled=profiled)


def _limited(manifest: Manifest, limit: int | None) -> Manifest:
    if limit is not None and limit > manifest.max_prompt_tokens:
        raise OptionError(
            f"max_prompt_tokens is {limit}, but {manifest.name} reads at most {manifest.max_prompt_tokens}."
        )
    return replace(manifest, max_prompt_tokens=limit or manifest.max_prompt_tokens)
