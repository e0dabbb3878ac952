"""Fetch a model's files from the Hugging Face Hub. A source is a model's id, or `ID@REVISION`.

They go to the Hub client's own cache, where the user may have them already.
"""

import fnmatch
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, list_repo_files, snapshot_download
from huggingface_hub.errors import GatedRepoError, HFValidationError, RevisionNotFoundError

from inkhorn.errors import DownloadError, ModelError, UnknownModelError
from inkhorn.runtime.native.cache import user_cache

_SMALL_FILES = ["*.json", "*.model", "*.spm", "*.jinja", "merges.txt"]
_WEIGHTS_BY_PREFERENCE = ["model*.safetensors", "pytorch_model*.bin"]
_NOT_AVAILABLE = (401, 403, 404)

# The client reads its environment variable only once, and the program may have imported it before us.
constants.HF_HUB_DISABLE_TELEMETRY = True


def stored_snapshots(source: str) -> list[Path]:
    """The commits of the model that the client's cache has files of, the fullest first. Needs no network."""
    repository = "models--" + source.partition("@")[0].replace("/", "--")
    configs = Path(constants.HF_HUB_CACHE, repository, "snapshots").glob("*/config.json")
    return sorted((config.parent for config in configs), key=lambda folder: -len(list(folder.iterdir())))


def stored_checkpoint(source: str) -> Path | None:
    """The checkpoint that was last used for `source`, if all its files are still there."""
    with suppress(OSError):
        files = [Path(line) for line in _receipt(source).read_text(encoding="utf-8").splitlines()]
        if files and all(file.is_file() for file in files):
            return files[0].parent
    return None


def note_stored(source: str, checkpoint: Path) -> None:
    """The client's cache does not tell a whole checkpoint from a part of one, so we list its files."""
    files = [str(file) for file in checkpoint.iterdir() if file.is_file()]
    with suppress(OSError):  # without the list, the Hub is asked again
        _receipt(source).parent.mkdir(parents=True, exist_ok=True)
        _receipt(source).write_text("\n".join(files), encoding="utf-8")


def _receipt(source: str) -> Path:
    name = hashlib.sha256(f"{constants.HF_HUB_CACHE}\n{source}".encode()).hexdigest()[:16]
    return user_cache() / "checkpoints-1" / f"{name}.txt"


def download_config(source: str) -> Path:
    """A folder with config.json, so that a model we cannot run is refused before its weights come."""
    model_id, _, revision = source.partition("@")
    with _explained(source):
        return Path(hf_hub_download(model_id, "config.json", revision=revision or None)).parent


def download_checkpoint(source: str) -> Path:
    # The commit that config.json came from. A mirror's API may name another, whose files it cannot list.
    model_id, commit = source.partition("@")[0], download_config(source).name
    with _explained(source):
        for weights in _WEIGHTS_BY_PREFERENCE:
            folder = snapshot_download(
                model_id, revision=commit, allow_patterns=[*_SMALL_FILES, weights], ignore_patterns=["*/*"]
            )
            if any(Path(folder).glob(weights)):
                break
        else:
            # When it cannot list the files, `snapshot_download` gives what it has. This raises the cause.
            names = list_repo_files(model_id, revision=commit)
            if any(fnmatch.filter(names, weights) for weights in _WEIGHTS_BY_PREFERENCE):
                raise OSError("it failed to list the files for a moment. Try again.")
    note_stored(source, Path(folder))
    return Path(folder)


@contextmanager
def _explained(source: str) -> Iterator[None]:
    model_id, _, revision = source.partition("@")
    log_in = "log in with `hf auth login`, or set HF_TOKEN"
    unknown = (
        f"Unknown model '{source}': it is not a folder, a URL or a checkpoint with a config.json that the "
        "Hugging Face Hub gives you. Check the spelling; a Hub id looks like google-t5/t5-small. "
        f"If the model is private, {log_in}."
    )
    try:
        yield
    except HFValidationError as error:
        raise UnknownModelError(unknown) from error
    except Exception as error:  # the Hub's client lets its HTTP library's errors through
        for cause in (error, error.__cause__):
            if isinstance(cause, GatedRepoError):
                raise ModelError(
                    f"'{model_id}' is a gated model. Ask for access on its page at the Hugging Face Hub, "
                    f"then {log_in}."
                ) from error
            if isinstance(cause, RevisionNotFoundError):
                raise ModelError(f"'{model_id}' has no branch, tag or commit called '{revision}'.") from error
            if getattr(getattr(cause, "response", None), "status_code", None) in _NOT_AVAILABLE:
                raise UnknownModelError(unknown) from error
        # The client says "check your connection" whatever happened, and keeps the reason as the cause.
        reason = error.__cause__ or error
        raise DownloadError(f"Could not download '{source}' from the Hugging Face Hub: {reason}") from error
