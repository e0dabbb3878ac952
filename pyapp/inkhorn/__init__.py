"""Text generation in a static web page, and in Python. Each name is imported on first use."""

import os
import sys
import warnings
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inkhorn.api import Model as Model
    from inkhorn.api import Stream as Stream
    from inkhorn.api import load as load
    from inkhorn.decoding.options import Options as Options
    from inkhorn.decoding.results import Chunk as Chunk
    from inkhorn.decoding.results import Result as Result
    from inkhorn.errors import DocumentError as DocumentError
    from inkhorn.errors import DownloadError as DownloadError
    from inkhorn.errors import EncodingError as EncodingError
    from inkhorn.errors import InkhornError as InkhornError
    from inkhorn.errors import InputTooLongError as InputTooLongError
    from inkhorn.errors import LanguageError as LanguageError
    from inkhorn.errors import ModelError as ModelError
    from inkhorn.errors import ModelWarning as ModelWarning
    from inkhorn.errors import OptionError as OptionError
    from inkhorn.languages.detection import detect_language as detect_language
    from inkhorn.model.interface import CacheSlot as CacheSlot
    from inkhorn.runtime.progress import Progress as Progress
    from inkhorn.tasks.chat.chat import Chat as Chat
    from inkhorn.tasks.reading.answer import Answer as Answer
    from inkhorn.tasks.reading.answer import ask as ask
    from inkhorn.tasks.reading.summary import summarize as summarize
    from inkhorn.tasks.translation.results import FileTranslation as FileTranslation
    from inkhorn.tasks.translation.results import TranslatedSegment as TranslatedSegment
    from inkhorn.tasks.translation.results import Translation as Translation
    from inkhorn.tasks.translation.review import read_glossary as read_glossary
    from inkhorn.tasks.translation.review import read_memory as read_memory
    from inkhorn.tasks.translation.review import write_review as write_review
    from inkhorn.tasks.translation.translate import translate as translate
    from inkhorn.tasks.translation.translate import translate_file as translate_file
    from inkhorn.tasks.translation.translator import Translator as Translator
    from inkhorn.tasks.warning import SegmentWarning as SegmentWarning
    from inkhorn.tracing import trace as trace

# ONNX Runtime reads this once, as it is imported. Without it, it calls its maker and keeps a device id.
if "onnxruntime" in sys.modules and not os.environ.get("ORT_DISABLE_TELEMETRY"):
    warnings.warn(
        "onnxruntime was imported before inkhorn, so it has started its telemetry. "
        "Import inkhorn first, or set ORT_DISABLE_TELEMETRY=1.",
        stacklevel=2,
    )
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_MODULES = {
    "Answer": "tasks.reading.answer",
    "CacheSlot": "model.interface",
    "Chat": "tasks.chat.chat",
    "Chunk": "decoding.results",
    "DocumentError": "errors",
    "DownloadError": "errors",
    "EncodingError": "errors",
    "FileTranslation": "tasks.translation.results",
    "InkhornError": "errors",
    "InputTooLongError": "errors",
    "LanguageError": "errors",
    "Model": "api",
    "ModelError": "errors",
    "ModelWarning": "errors",
    "OptionError": "errors",
    "Options": "decoding.options",
    "Progress": "runtime.progress",
    "Result": "decoding.results",
    "SegmentWarning": "tasks.warning",
    "Stream": "api",
    "TranslatedSegment": "tasks.translation.results",
    "Translation": "tasks.translation.results",
    "Translator": "tasks.translation.translator",
    "ask": "tasks.reading.answer",
    "detect_language": "languages.detection",
    "load": "api",
    "read_glossary": "tasks.translation.review",
    "read_memory": "tasks.translation.review",
    "summarize": "tasks.reading.summary",
    "trace": "tracing",
    "translate": "tasks.translation.translate",
    "translate_file": "tasks.translation.translate",
    "write_review": "tasks.translation.review",
}

if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'inkhorn' has no attribute {name!r}")
        from inkhorn.tracing import span

        with span(f"import {name}", "load"):
            globals()[name] = getattr(import_module(f"inkhorn.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_MODULES})
