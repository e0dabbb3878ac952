"""Which tokenizer and chat template a checkpoint's or an export's folder holds."""

from dataclasses import dataclass, field

from inkhorn.errors import ModelError
from inkhorn.model.manifest import TokenizerSpec
from inkhorn.model.records import Json, blaming_form, read_json
from inkhorn.runtime.interface import Folder

_NAMED_TOKENS = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
_T5_EXTRA_IDS = 100


@dataclass(frozen=True)
class TokenizerDescription:
    spec: TokenizerSpec
    chat_template: str | None = None
    template_tokens: dict[str, str] = field(default_factory=dict)
    config: Json = field(default_factory=dict)  # tokenizer_config.json, for its languages and length


async def describe_tokenizer(folder: Folder, model_type: str) -> TokenizerDescription:
    """`model_type` is config.json's. The spec names files as they are in the folder."""
    config = await read_json(folder, "tokenizer_config.json") or {}
    if "added_tokens_decoder" not in config:  # older checkpoints keep their tokens in a file of their own
        config |= await read_json(folder, "special_tokens_map.json") or {}
    files = f"The tokenizer's files in {folder.location}"
    with blaming_form(f"{files} do not have the form that transformers saves"):
        tokens = {name: _content(config[name]) for name in _NAMED_TOKENS if config.get(name)}
        spec = await _choose_spec(folder, model_type, config, tokens)
        return TokenizerDescription(spec, await _chat_template(folder, config), tokens, config)


async def _choose_spec(
    folder: Folder, model_type: str, config: Json, tokens: dict[str, str]
) -> TokenizerSpec:
    if model_type == "marian":
        return await _marian_spec(folder, config)
    if await folder.has("spiece.model") and (spec := await _sentencepiece_spec(folder, config)):
        return spec
    if await folder.has("tokenizer.json"):
        return _json_spec(config, tokens)
    raise ModelError(
        f"{folder.location} has no tokenizer: expected tokenizer.json, or spiece.model for T5. "
        "transformers' AutoTokenizer.save_pretrained writes them."
    )


async def _marian_spec(folder: Folder, config: Json) -> TokenizerSpec:
    files = {"source": "source.spm", "target": "target.spm", "vocab": "vocab.json"}
    if config.get("separate_vocabs"):
        files["target_vocab"] = "target_vocab.json"
    if missing := [name for name in files.values() if not await folder.has(name)]:
        raise ModelError(f"{folder.location} lacks {', '.join(missing)}, which a Marian tokenizer needs.")
    return TokenizerSpec("marian", files)


async def _sentencepiece_spec(folder: Folder, config: Json) -> TokenizerSpec | None:
    """The smaller file, unless tokenizer.json says something that it cannot."""
    settings = {"extra_ids": int(config.get("extra_ids", _T5_EXTRA_IDS)), "trailing_space": False}
    if fast := await read_json(folder, "tokenizer.json"):
        extra = {token["content"] for token in fast["added_tokens"]} - {"<pad>", "</s>", "<unk>"}
        if extra != {f"<extra_id_{n}>" for n in range(len(extra))}:
            return None
        steps = {step["type"] for step in _steps(fast["normalizer"]) + _steps(fast["pre_tokenizer"])}
        settings = {"extra_ids": len(extra), "trailing_space": not steps & {"Strip", "WhitespaceSplit"}}
    return TokenizerSpec("sentencepiece", {"model": "spiece.model"}, settings)


def _steps(component: Json | None) -> list[Json]:
    if component is None:
        return []
    return component.get("normalizers") or component.get("pretokenizers") or [component]


def _json_spec(config: Json, tokens: dict[str, str]) -> TokenizerSpec:
    # transformers 5 renamed the list. In 4, the new name held a dict.
    extra = config.get("additional_special_tokens") or config.get("extra_special_tokens") or []
    additional = map(_content, extra.values() if isinstance(extra, dict) else extra)
    settings = {"special_tokens": sorted({*tokens.values(), *additional})}
    # This class overrides the file's post-processor, until transformers 5, which names a backend.
    if str(config.get("tokenizer_class")).startswith("LlamaTokenizer") and "backend" not in config:
        settings["before"] = [tokens.get("bos_token", "<s>")] if config.get("add_bos_token", True) else []
        settings["after"] = [tokens.get("eos_token", "</s>")] if config.get("add_eos_token") else []
    return TokenizerSpec("json", {"tokenizer": "tokenizer.json"}, settings)


async def _chat_template(folder: Folder, config: Json) -> str | None:
    if (data := await folder.read("chat_template.jinja")) is not None:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    source = config if config.get("chat_template") else await read_json(folder, "chat_template.json")
    template = (source or {}).get("chat_template")
    if isinstance(template, list):
        template = {entry["name"]: entry["template"] for entry in template}.get("default")
    return str(template) if template else None


def _content(token: str | Json) -> str:
    return token if isinstance(token, str) else str(token["content"])
