"""Several files, or a folder of them: which they are, and where each one's result goes."""

import os
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from inkhorn.cli.inputs import STANDARD
from inkhorn.errors import OptionError
from inkhorn.languages.codes import base_code, known_code

_MOST_FILES = 100_000
_UNNAMED_LANGUAGE = "translated"
_NOT_DOCUMENTS = (".", "~$")  # how the names of hidden files start, and those of Office's lock files


class Job(NamedTuple):
    source: Path
    target: Path
    is_renamed: bool  # since another result has its name


class BatchPlan(NamedTuple):
    jobs: list[Job]
    skipped: list[tuple[Path, str]]


def plan_batch(paths: Sequence[Path], folder: Path, to: str | None, others: Collection[Path]) -> BatchPlan:
    """A result has its source's name, so that links hold. Beside its source, it gets the language too.

    So does a template's, since each language has a catalogue of its own.

    `others` are the command's other files, such as its glossary, which are no documents and no results.
    """
    from inkhorn.tasks.translation.results import translated_name

    if STANDARD in paths:
        raise OptionError("Standard input has no name to give its result. Translate it alone, into a file.")
    language = base_code(to) if to else _UNNAMED_LANGUAGE
    skipped: list[tuple[Path, str]] = []
    reserved = {_real(each) for each in others}
    sources: dict[Path, tuple[Path, Path]] = {}
    for path in paths:
        if not path.is_dir():
            sources.setdefault(_real(path.parent) / path.name, (path, folder / path.name))
            continue
        top = folder if len(paths) == 1 else folder / _real(path).name
        for file in _walk(path, _real(folder), skipped):
            if _real(file) not in reserved:
                sources.setdefault(_real(file.parent) / file.name, (file, top / file.relative_to(path)))
            if len(sources) > _MOST_FILES:
                raise OptionError(f"{path} has over {_MOST_FILES:,} files, which is the limit. Name a part.")
    wanted = {
        source: target.with_name(translated_name(target, language))
        if _real(target) == _real(source) or source.suffix.lower() == ".pot"
        else target
        for source, target in sources.values()
    }
    named = set(paths)
    wanted = {
        source: target
        for source, target in wanted.items()
        if source in named or target.name == source.name or not _is_earlier_result(source, wanted)
    }
    taken = {_name(each) for each in (*wanted, *others)}
    jobs = []
    for source, target in wanted.items():
        numbered = (target.with_stem(f"{target.stem}-{n}") if n > 1 else target for n in count(1))
        free = next(each for each in numbered if _name(each) not in taken)
        taken.add(_name(free))
        jobs.append(Job(source, free, free != target))
    return BatchPlan(jobs, skipped)


def _is_earlier_result(file: Path, sources: Collection[Path]) -> bool:
    """As "a.fr.md" is, beside "a.md"."""
    stem, _, code = file.stem.rpartition(".")
    is_language = code == _UNNAMED_LANGUAGE or known_code(code) == code
    suffixes = (file.suffix, ".pot") if file.suffix == ".po" else (file.suffix,)
    return bool(stem) and is_language and any(file.with_name(stem + each) in sources for each in suffixes)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, this does not raise for a loop of links


def _name(path: Path) -> str:
    """Many file systems take "A.txt" and "a.txt" for one file."""
    return str(_real(path)).casefold()


def _walk(top: Path, results: Path, skipped: list[tuple[Path, str]]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        skipped.append((Path(error.filename), f"{error.strerror}."))

    for root, folders, files in os.walk(top, onerror=unreadable):
        below = sorted(Path(root, name) for name in folders if not name.startswith(_NOT_DOCUMENTS))
        below = [each for each in below if _real(each) != results]
        skipped += (
            (each, "It is a link to a folder. Name it by itself.") for each in below if each.is_symlink()
        )
        folders[:] = [each.name for each in below]
        for file in sorted(Path(root, name) for name in files if not name.startswith(_NOT_DOCUMENTS)):
            if file.is_file():
                yield file
            else:
                skipped.append((file, "It is a broken link, a pipe or a device."))
