"""`inkhorn.json`: a model as data."""

import json
import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from inkhorn.errors import ModelError
from inkhorn.model.calibration import Calibration, SelfTest
from inkhorn.model.records import read_record
from inkhorn.runtime.interface import FileSpec, SessionSettings
from inkhorn.runtime.names import check_name

MANIFEST_NAME = "inkhorn.json"
FORMAT = 1
MAX_CONTEXT = 16384  # a longer cache would not fit in a browser's memory
_MOST_MANIFEST_BYTES = 4 * 10**6

Precision = Literal["int8", "fp32"]
PRECISIONS: tuple[Precision, ...] = ("int8", "fp32")
Phase = Literal["once", "first", "later"]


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
    widths: dict[Phase, int] = field(default_factory=dict)  # where a run takes a fixed number of tokens
    cache_padding: int = 0  # fills the unused part of a cache of fixed length
    divergence: float | None = None  # the mean KL from fp32 in the conversion's self-test, in nats

    def stages_of(self, phase: Phase) -> list[Stage]:
        every_step = () if phase == "once" else ("always",)
        return [stage for stage in self.stages if stage.when in (phase, *every_step)]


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
    calibration: Calibration = field(default_factory=Calibration)
    self_test: SelfTest | None = None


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
    # A file that is stored under another name or in pieces: its name in stages and graphs -> its shards.
    parts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    origin: str = ""  # a digest of the checkpoint; only precisions of one checkpoint share a folder

    def shards_of(self, name: str) -> tuple[str, ...]:
        return self.parts.get(name, (name,))

    def names_of(self, precision: Precision) -> set[str]:
        """The files of one precision, as the tokenizer and the stages call them."""
        stages = self.variants[precision].stages
        graphs = (name for stage in stages for name in (stage.graph, *stage.data))
        return {*self.tokenizer.files.values(), *graphs}

    def files_of(self, precision: Precision) -> list[FileSpec]:
        """All that a load in this precision needs."""
        needed = {shard for name in self.names_of(precision) for shard in self.shards_of(name)}
        return [file for file in self.files if file.name in needed]

    def only(self, *precisions: Precision) -> "Manifest":
        """The same model without its other precisions and their files."""
        names = {name for precision in precisions for name in self.names_of(precision)}
        files = {file for precision in precisions for file in self.files_of(precision)}
        return replace(
            self,
            variants={precision: self.variants[precision] for precision in precisions},
            files=tuple(file for file in self.files if file in files),
            parts={name: shards for name, shards in self.parts.items() if name in names},
        )

    def with_self_test(self, test: SelfTest | None) -> "Manifest":
        return replace(self, tasks=replace(self.tasks, self_test=test))

    def joined(self, other: "Manifest") -> "Manifest":
        """`other`, with those of this model's precisions that it lacks."""
        kept = self.only(*(precision for precision in self.variants if precision not in other.variants))
        files = tuple(dict.fromkeys((*kept.files, *other.files)))
        if "int8" in kept.variants and self.tasks.self_test:  # it is the one that runs by default
            other = other.with_self_test(self.tasks.self_test)
        return replace(
            other, variants=kept.variants | other.variants, files=files, parts=kept.parts | other.parts
        )


def dump_manifest(manifest: Manifest) -> bytes:
    fields = asdict(manifest)
    if manifest.tasks.calibration == Calibration():  # not measured, so it follows later defaults
        del fields["tasks"]["calibration"]
    for record, name in [
        (fields["tasks"], "self_test"),
        *((v, "divergence") for v in fields["variants"].values()),
    ]:
        if record[name] is None:
            del record[name]
    return json.dumps({"format": FORMAT} | fields, indent=1).encode()


def parse_manifest(data: bytes, location: str = "the model's folder") -> Manifest:
    where = f"{MANIFEST_NAME} in {location}"
    try:
        if len(data) > _MOST_MANIFEST_BYTES:
            raise ValueError(f"it has {len(data):,} bytes, expected at most {_MOST_MANIFEST_BYTES:,}")
        fields = json.loads(data)
        if not isinstance(fields, dict):
            raise ValueError("expected a JSON object")
        if (found := fields.pop("format", None)) != FORMAT:
            raise ModelError(
                f"{where} has format {found!r}, and this Inkhorn reads format {FORMAT}. "
                "Upgrade Inkhorn, or convert the model again."
            )
        manifest = read_record(Manifest, fields)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{where} is damaged: {error}. Copy or convert the model again.") from error
    if not manifest.variants:
        raise ModelError(f"{where} lists no graphs under 'variants'.")
    check_limits(manifest)
    listed = {check_name(file.name, location) for file in manifest.files}
    for precision in manifest.variants:
        for name in manifest.names_of(precision):
            shards = manifest.shards_of(check_name(name, location))
            if not shards or not listed.issuperset(shards):
                raise ModelError(f"{where} uses the file {name}, but does not list it under 'files'.")
    return manifest


def check_limits(manifest: Manifest) -> None:
    """Refuse numbers that no model has, before they size an array or a loop."""
    start_id, extra_ids = manifest.decoder_start_id or 0, manifest.tokenizer.settings.get("extra_ids", 0)
    ranges = [
        ("vocab_size", manifest.vocab_size, 1, 2**20),
        ("max_positions", manifest.max_positions, 1, MAX_CONTEXT),
        ("max_prompt_tokens", manifest.max_prompt_tokens, 1, 2**20),
        ("the decoder's start token", start_id, 0, manifest.vocab_size - 1),
        ("the padding token", manifest.pad_id, -1, 2**20),
        ("the tokenizer's extra_ids", extra_ids, 0, 10_000),
        ("the number of files", len(manifest.files), 0, 10_000),
        ("the number of shards", sum(map(len, manifest.parts.values())), 0, 10_000),
    ]
    for variant in manifest.variants.values():
        ranges.append(("the number of stages", len(variant.stages), 1, 256))
        ranges.append(("the number of caches", len(variant.caches), 0, 2048))
        ranges += [("a step's width", width, 1, MAX_CONTEXT) for width in variant.widths.values()]
        for entry in variant.caches:
            per_token = math.prod(filter(None, entry.shape[:8]))
            ranges.append((f"the size of one token in the cache {entry.name}", per_token, 1, 2**16))
        for stage in variant.stages:
            counts = stage.settings.threads, stage.settings.inter_op_threads
            ranges += [("a stage's count of threads", count or 0, -1024, 1024) for count in counts]
    for name, value, least, most in ranges:
        if type(value) is not int or not least <= value <= most:
            raise ModelError(
                f"In the model {manifest.name}, {name} is {value!r:.60}; expected {least:,} to {most:,}. "
                "Correct its config or manifest, or copy the model again."
            )
