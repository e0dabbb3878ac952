"""Fetch a model's files from the Hugging Face Hub."""

import fnmatch
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import hf_hub_download, list_repo_files, snapshot_download
from huggingface_hub.errors import HFValidationError

from inkhorn.errors import DownloadError, ModelError

_SMALL_FILES = ["*.json", "*.model", "*.spm", "*.jinja", "merges.txt"]
_WEIGHTS_BY_PREFERENCE = ["model*.safetensors", "pytorch_model*.bin"]
_NOT_AVAILABLE = (401, 403, 404)


def download_config(model_id: str) -> Path:
    """A folder with config.json, so that a model we cannot run is refused before its weights come."""
    with _explained(model_id):
        return Path(hf_hub_download(model_id, "config.json")).parent


def download_checkpoint(model_id: str) -> Path:
    # The commit that config.json came from. A mirror's API may name another, whose files it cannot list.
    commit = download_config(model_id).name
    with _explained(model_id):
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
    return Path(folder)


@contextmanager
def _explained(model_id: str) -> Iterator[None]:
    unknown = (
        f"Unknown model '{model_id}': it is not a folder, a URL or a checkpoint with a config.json that the "
        "Hugging Face Hub gives you. Check the spelling; a Hub id looks like google-t5/t5-small."
    )
    try:
        yield
    except HFValidationError as error:
        raise ModelError(unknown) from error
    except Exception as error:  # the Hub's client lets its HTTP library's errors through
        for cause in (error, error.__cause__):
            if getattr(getattr(cause, "response", None), "status_code", None) in _NOT_AVAILABLE:
                raise ModelError(unknown) from error
        # The client says "check your connection" whatever happened, and keeps the reason as the cause.
        reason = error.__cause__ or error
        raise DownloadError(f"Could not download '{model_id}' from the Hugging Face Hub: {reason}") from error
