"""Fetch a model's files from the Hugging Face Hub."""

from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from inkhorn.errors import DownloadError, ModelError

_SMALL_FILES = ["*.json", "*.model", "*.spm", "*.jinja", "merges.txt"]
_WEIGHTS_BY_PREFERENCE = ["model*.safetensors", "pytorch_model*.bin"]
_NOT_AVAILABLE = (401, 403, 404)


def download_config(model_id: str) -> Path:
    """The small files alone, so that a model we cannot run is refused before its weights come."""
    return _download(model_id, _SMALL_FILES)


def download_checkpoint(model_id: str) -> Path:
    for weights in _WEIGHTS_BY_PREFERENCE:
        folder = _download(model_id, [*_SMALL_FILES, weights])
        if any(folder.glob(weights)):
            break
    return folder


def _download(model_id: str, patterns: list[str]) -> Path:
    unknown = (
        f"Unknown model '{model_id}': it is not a folder, a URL or a model that the Hugging Face Hub gives "
        "you. Check the spelling; a Hub id looks like google-t5/t5-small."
    )
    try:
        return Path(snapshot_download(model_id, allow_patterns=patterns, ignore_patterns=["*/*"]))
    except HFValidationError as error:
        raise ModelError(unknown) from error
    except Exception as error:  # the Hub's client lets its HTTP library's errors through
        for cause in (error, error.__cause__):
            if isinstance(cause, HfHubHTTPError) and cause.response.status_code in _NOT_AVAILABLE:
                raise ModelError(unknown) from error
        raise DownloadError(f"Could not download '{model_id}' from the Hugging Face Hub: {error}") from error
