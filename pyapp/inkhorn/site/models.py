"""The models of a site: their files, and what the page knows of them before any is loaded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from inkhorn.convert import ensure_converted
from inkhorn.errors import (
    DownloadError,
    InkhornError,
    LanguageError,
    ModelError,
    ModelWarning,
    warn_each_time,
)
from inkhorn.languages.codes import base_code, describe_language
from inkhorn.model.catalog import (
    FLAN_T5,
    LISTINGS,
    PIVOT,
    T5_SMALL,
    explain_failure,
    explain_fallback,
    is_rough,
    listings_for,
)
from inkhorn.model.directions import can_answer, directions_of, find_direction
from inkhorn.model.manifest import (
    MANIFEST_NAME,
    PRECISIONS,
    Manifest,
    Precision,
    dump_manifest,
    parse_manifest,
)
from inkhorn.model.routing import choose_models, is_makeshift
from inkhorn.runtime.native.files import find_damage

DEFAULT_MODELS = (T5_SMALL, "HuggingFaceTB/SmolLM2-135M-Instruct", FLAN_T5)
DEFAULT_LANGUAGES = ("de", "fr")
TASKS = ("translate", "summarize", "ask", "chat", "prompt")
# Otherwise a task's default is the first model that can do it.
PREFERRED = {"prompt": DEFAULT_MODELS[1], "ask": FLAN_T5}
# Python reads a larger model one session at a time, and first checks that it can fit.
MOST_BYTES_OPENED_EARLY = 500_000_000


@dataclass(frozen=True)
class SiteModel:
    id: str
    manifest: Manifest  # with the shipped precisions only
    sources: dict[str, Path]  # where each file is now

    @property
    def path(self) -> str:
        return f"models/{self.id}/"

    @property
    def tasks(self) -> list[str]:
        tasks = self.manifest.tasks
        chats = tasks.chat_template is not None
        summarises = tasks.summarize is not None or chats
        can = [bool(tasks.translate), summarises, can_answer(self.manifest), chats, True]
        return [task for task, able in zip(TASKS, can, strict=True) if able]

    def describe(self) -> dict[str, Any]:
        """A ModelEntry of web/bridge/site-data.d.ts."""
        precision = next(precision for precision in PRECISIONS if precision in self.manifest.variants)
        files = self.manifest.files_of(precision)
        directions = directions_of(self.manifest)
        source = directions[0].source if directions else None
        size = sum(file.size or 0 for file in files)
        early = self.manifest.variants[precision].stages if size <= MOST_BYTES_OPENED_EARLY else ()

        def shards(name: str) -> list[int]:
            return [[file.name for file in files].index(shard) for shard in self.manifest.shards_of(name)]

        return {
            "id": self.id,
            "name": self.manifest.name,
            "family": self.manifest.family,
            "precision": precision,
            "size": size,
            "tasks": self.tasks,
            "languages": list(dict.fromkeys(each.target for each in directions if each.source == source)),
            "sourceLanguage": source,
            "directions": list(dict.fromkeys((each.source, each.target) for each in directions)),
            "isRough": is_rough(self.manifest.name),
            "path": self.path,
            "manifest": f"manifests/{self.id}.json",
            "files": [vars(file) for file in files],
            "stages": [
                {
                    "graph": shards(stage.graph),
                    "data": [(name, shards(name)) for name in stage.data],
                    "optimize": stage.settings.optimize,
                }
                for stage in early
            ],
            "hashes": [file.sha256 for file in self.manifest.files],
        }

    def files(self) -> dict[str, bytes | Path]:
        files: dict[str, bytes | Path] = {**self.sources, MANIFEST_NAME: dump_manifest(self.manifest)}
        return {self.path + name: content for name, content in files.items()}


def gather_models(
    sources: Sequence[str] | None,
    precisions: Sequence[Precision | None],
    languages: Sequence[str] | None = None,
) -> list[SiteModel]:
    """Best first for translation: those that were named, the catalog's for `languages`, and the defaults."""
    if languages is None:
        languages = DEFAULT_LANGUAGES if sources is None else ()
    for language in languages:
        if all(base_code(language) not in (each.source, each.target) for each in LISTINGS):
            raise LanguageError(
                f"The catalog has no model for {describe_language(language)}. `inkhorn languages` lists "
                "those that it has. Add one of your own with --model."
            )
    named = {source: _gather(source, precisions) for source in dict.fromkeys(sources or ())}
    found: dict[str, SiteModel] = {}
    for language in dict.fromkeys(map(base_code, languages)):
        if language != PIVOT:
            found |= _translators(language, list(named.values()), found, precisions)
    for source in DEFAULT_MODELS if sources is None else ():
        found[source] = found.pop(source) if source in found else _gather(source, precisions)
    others = sorted((each for each in found if each not in named), key=lambda each: each in DEFAULT_MODELS)
    models = [*named.values(), *(found[each] for each in others)]
    ids = [model.id.lower() for model in models]
    for model in models:
        if ids.count(model.id.lower()) > 1:
            raise ModelError(
                f"Two models would both be called {model.id!r} on the site. Rename one's folder."
            )
    return models


def find_routes(models: Sequence[SiteModel]) -> dict[str, dict[str, list[str]]]:
    """By source and target, the id of each leg's model. A page starts with the first source."""
    manifests = {model.id: model.manifest for model in models}
    directions = [each for manifest in manifests.values() for each in directions_of(manifest)]
    sources = sorted(dict.fromkeys(each.source for each in directions), key=lambda each: each != PIVOT)
    targets = dict.fromkeys(each.target for each in directions)
    return {
        source: {to: route for to in targets if (route := choose_models(manifests, source, to))}
        for source in sources
    }


def choose_defaults(models: Sequence[SiteModel]) -> dict[str, str | None]:
    able = {task: [model.id for model in models if task in model.tasks] for task in TASKS}
    targets = next(iter(find_routes(models).values()), {})
    route = targets.get(DEFAULT_LANGUAGES[0]) or next(iter(targets.values()), [])
    preferred = PREFERRED | {"translate": route[0] if route else ""}  # the one that the page starts with
    return {
        task: preferred[task] if preferred.get(task) in ids else next(iter(ids), None)
        for task, ids in able.items()
    }


def _translators(
    language: str,
    named: Sequence[SiteModel],
    known: Mapping[str, SiteModel],
    precisions: Sequence[Precision | None],
) -> dict[str, SiteModel]:
    """The best to be had for each of its directions that no `named` model has. One direction will do."""
    found: dict[str, SiteModel] = {}
    gaps = []
    for source, to in ((PIVOT, language), (language, PIVOT)):
        if any(
            find_direction(each.manifest, source, to) and not is_makeshift(each.manifest, source)
            for each in named
        ):
            continue
        failures: dict[str, InkhornError] = {}
        for listing in listings_for(source, to):
            try:
                found[listing.model] = known.get(listing.model) or _gather(listing.model, precisions)
            except (ModelError, DownloadError) as error:
                failures[listing.model] = error
                continue
            if failures:
                warn_each_time(ModelWarning(explain_fallback(listing, failures)))
            break
        else:
            reasons = (
                " ".join(explain_failure(*each) for each in failures.items()) or "The catalog has no model."
            )
            gaps.append(
                f"The site cannot translate from {describe_language(source)} "
                f"to {describe_language(to)}. {reasons}"
            )
    if len(gaps) == 2:
        raise LanguageError(f"{' '.join(gaps)} Leave it out of --languages, or add a model with --model.")
    for gap in gaps:
        warn_each_time(ModelWarning(gap))
    return found


def _gather(source: str, precisions: Sequence[Precision | None]) -> SiteModel:
    converted = [_converted(source, asked) for asked in precisions]
    sources = {spec.name: folder / spec.name for folder, manifest in converted for spec in manifest.files}
    return SiteModel(_site_id(source), reduce(Manifest.joined, (each for _, each in converted)), sources)


def _site_id(source: str) -> str:
    """A Hub id, less its revision; for a folder or a URL, its last part."""
    path = Path(source).expanduser()
    name = path.resolve().name if path.is_dir() or "://" in source else source.partition("@")[0]
    return re.sub(r"[^\w./-]+", "-", name, flags=re.ASCII).lstrip("._") or "model"


def _converted(source: str, asked: Precision | None, *, retry: bool = True) -> tuple[Path, Manifest]:
    """A folder whose files are whole, and its manifest for one precision."""
    folder = ensure_converted(source, asked)
    manifest = parse_manifest((folder / MANIFEST_NAME).read_bytes(), str(folder))
    precision = asked or next(precision for precision in PRECISIONS if precision in manifest.variants)
    if precision not in manifest.variants:
        raise ModelError(f"{source} has no {precision} graphs. It has: {', '.join(manifest.variants)}.")
    manifest = manifest.only(precision)
    for spec in manifest.files:
        path = folder / spec.name
        if damage := find_damage(path, spec) if path.is_file() else "it is missing":
            if not retry or folder == Path(source).expanduser():
                raise ModelError(
                    f"{path} is damaged: {damage}. Delete the model, and copy or convert it again."
                )
            path.unlink(missing_ok=True)  # The cache makes a model again when a file of it is missing.
            return _converted(source, asked, retry=False)
    return folder, manifest
