"""`inkhorn.json`: a model as data."""

from dataclasses import dataclass, field
from typing import Any, Literal

from inkhorn.runtime.interface import FileSpec, SessionSettings

MANIFEST_NAME = "inkhorn.json"
FORMAT = 1

Precision = Literal["int8", "fp32"]
PRECISIONS: tuple[Precision, ...] = ("int8", "fp32")


@dataclass(frozen=True)
class Stage:
    """One ONNX graph. `inputs` and `outputs` map its own names to the values that stages share."""

    name: str
    graph: str
    when: Literal["once", "first", "later", "always"]
    inputs: dict[str, str]
    outputs: dict[str, str]
    data: tuple[str, ...] = ()
    settings: SessionSettings = field(default_factory=SessionSettings)


@dataclass(frozen=True)
class CacheEntry:
    """A value that is kept from step to step. Rows are its first axis."""

    name: str
    kind: Literal["self", "cross"]  # grows with each token, or is computed once from the prompt
    time_axis: int
    shape: tuple[int, ...] = ()  # with 0 for rows and time; needed where the first step is fed an empty one


@dataclass(frozen=True)
class Variant:
    """The graphs of one precision."""

    stages: tuple[Stage, ...]
    caches: tuple[CacheEntry, ...]
    # "in_place": each row has its own length in a buffer that the graph writes to.
    # "growing": the graph returns a longer copy, and rows are padded to one length.
    # "none": the graph reads the whole sequence again at each step.
    cache_style: Literal["in_place", "growing", "none"]


@dataclass(frozen=True)
class TokenizerSpec:
    kind: str
    files: dict[str, str]  # role -> file name
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Tasks:
    """What the checkpoint was trained to do, and how to ask for it."""

    source_language: str | None = None
    translate: dict[str, str] = field(default_factory=dict)  # target language code -> the prompt's prefix
    summarize: str | None = None  # the prompt's prefix
    chat_template: str | None = None
    template_tokens: dict[str, str] = field(default_factory=dict)  # such as bos_token, for the template


@dataclass(frozen=True)
class Manifest:
    name: str
    family: str
    vocab_size: int
    decoder_start_id: int | None  # None for a decoder-only model
    pad_id: int
    max_prompt_tokens: int
    max_positions: int
    generation: dict[str, Any]  # the checkpoint's defaults, under transformers' names, with eos_token_id
    tokenizer: TokenizerSpec
    tasks: Tasks
    variants: dict[Precision, Variant]
    files: tuple[FileSpec, ...]

    def files_of(self, precision: Precision) -> list[FileSpec]:
        """All that a load in this precision needs."""
        needed = set(self.tokenizer.files.values())
        for stage in self.variants[precision].stages:
            needed.update((stage.graph, *stage.data))
        return [file for file in self.files if file.name in needed]
