"""The models of a site: their files, and what the page knows of them before any is loaded."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inkhorn.convert import ensure_converted
from inkhorn.errors import ModelError
from inkhorn.model.manifest import (
    MANIFEST_NAME,
    PRECISIONS,
    Manifest,
    Precision,
    Variant,
    dump_manifest,
    parse_manifest,
)
from inkhorn.runtime.interface import FileSpec
from inkhorn.runtime.names import check_name
from inkhorn.runtime.native.files import find_damage
from inkhorn.site.output import Output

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

    def copy_to(self, output: Output) -> None:
        output.claim([self.path + name for name in self.sources])
        for spec in self.manifest.files:
            source, target = self.sources[spec.name], output.root / self.path / spec.name
            if not target.is_file() or find_damage(target, spec):
                _check(source, spec)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        output.write({self.path + MANIFEST_NAME: dump_manifest(self.manifest)})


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
    variants: dict[Precision, Variant] = {}
    parts: dict[str, tuple[str, ...]] = {}
    files, sources = {}, {}
    for asked in precisions:
        folder = ensure_converted(source, asked)
        manifest = parse_manifest((folder / MANIFEST_NAME).read_bytes(), str(folder))
        precision = asked or next(precision for precision in PRECISIONS if precision in manifest.variants)
        if precision not in manifest.variants:
            raise ModelError(f"{source} has no {precision} graphs. It has: {', '.join(manifest.variants)}.")
        manifest = manifest.only(precision)
        variants |= manifest.variants
        parts |= manifest.parts
        for spec in manifest.files:
            files[spec.name] = spec
            sources[spec.name] = folder / check_name(spec.name, str(folder))
    return SiteModel(
        _site_id(source),
        replace(manifest, variants=variants, parts=parts, files=tuple(files.values())),
        sources,
    )


def _site_id(source: str) -> str:
    """A Hub id as it is; for a folder or a URL, its last part."""
    path = Path(source).expanduser()
    name = path.resolve().name if path.is_dir() or "://" in source else source
    return re.sub(r"[^\w./-]+", "-", name, flags=re.ASCII).lstrip("._") or "model"


def _check(path: Path, spec: FileSpec) -> None:
    damage = find_damage(path, spec) if path.is_file() else "it is missing"
    if damage:
        raise ModelError(f"{path} is damaged: {damage}. Delete the model, and copy or convert it again.")
