"""The models of a site: their files, and what the page knows of them before any is loaded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from inkhorn.convert import ensure_converted
from inkhorn.errors import ModelError
from inkhorn.model.manifest import (
    MANIFEST_NAME,
    PRECISIONS,
    Manifest,
    Precision,
    dump_manifest,
    parse_manifest,
)
from inkhorn.runtime.native.files import find_damage

DEFAULT_MODELS = ("google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct")
TASKS = ("translate", "summarize", "chat", "prompt")
# Otherwise a task's default is the first model that can do it.
PREFERRED = {"prompt": DEFAULT_MODELS[1]}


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
        can = [bool(tasks.translate), tasks.summarize is not None or chats, chats, True]
        return [task for task, able in zip(TASKS, can, strict=True) if able]

    def describe(self) -> dict[str, Any]:
        """A ModelEntry of web/bridge/site-data.d.ts."""
        precision = next(precision for precision in PRECISIONS if precision in self.manifest.variants)
        files = self.manifest.files_of(precision)
        return {
            "id": self.id,
            "name": self.manifest.name,
            "family": self.manifest.family,
            "precision": precision,
            "size": sum(file.size or 0 for file in files),
            "tasks": self.tasks,
            "languages": list(self.manifest.tasks.translate),
            "sourceLanguage": self.manifest.tasks.source_language,
            "path": self.path,
            "manifest": f"manifests/{self.id}.json",
            "files": [vars(file) for file in files],
            "hashes": [file.sha256 for file in self.manifest.files],
        }

    def files(self) -> dict[str, bytes | Path]:
        files: dict[str, bytes | Path] = {**self.sources, MANIFEST_NAME: dump_manifest(self.manifest)}
        return {self.path + name: content for name, content in files.items()}


def gather_models(sources: Sequence[str], precisions: Sequence[Precision | None]) -> list[SiteModel]:
    models = [_gather(source, precisions) for source in dict.fromkeys(sources)]
    ids = [model.id.lower() for model in models]
    for model in models:
        if ids.count(model.id.lower()) > 1:
            raise ModelError(
                f"Two models would both be called {model.id!r} on the site. Rename one's folder."
            )
    return models


def choose_defaults(models: Sequence[SiteModel]) -> dict[str, str | None]:
    able = {task: [model.id for model in models if task in model.tasks] for task in TASKS}
    return {
        task: PREFERRED[task] if PREFERRED.get(task) in ids else next(iter(ids), None)
        for task, ids in able.items()
    }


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
