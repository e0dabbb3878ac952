"""What a transformers folder says about its model, whoever made the graphs."""

import re
from dataclasses import replace

from inkhorn.model.manifest import MAX_CONTEXT, Manifest, Tasks
from inkhorn.model.records import Json, blaming_form, read_json
from inkhorn.model.tokenizer_spec import TokenizerDescription, describe_tokenizer
from inkhorn.runtime.interface import Folder

_DEFAULT_CONTEXT = 512
_ENCODER_DECODERS = ("t5", "bart", "marian")
_ENGLISH = {"en", "eng"}
_NOT_OPTIONS = ("transformers_version", "bos_token_id", "pad_token_id", "decoder_start_token_id", "use_cache")
# Before generation_config.json, these stood in config.json.
_OPTIONS_IN_CONFIG = (
    *("max_length", "min_length", "do_sample", "early_stopping", "num_beams", "num_beam_groups"),
    *("diversity_penalty", "temperature", "top_k", "top_p", "typical_p", "repetition_penalty"),
    *("length_penalty", "no_repeat_ngram_size", "bad_words_ids", "num_return_sequences"),
    *("forced_bos_token_id", "forced_eos_token_id", "suppress_tokens", "eos_token_id"),
)


def context_length(config: Json) -> int:
    length = config.get("max_position_embeddings") or config.get("n_positions") or _DEFAULT_CONTEXT
    return min(int(length), MAX_CONTEXT)


async def describe_model(
    folder: Folder, name: str, config: Json, tokenizer: TokenizerDescription | None = None
) -> Manifest:
    """A manifest that still lacks its `variants` and `files`. `config` is the folder's config.json."""
    family = str(config.get("model_type"))
    tokenizer = tokenizer or await describe_tokenizer(folder, family)
    files = f"config.json or generation_config.json in {folder.location}"
    with blaming_form(f"{files} does not have the form that transformers saves"):
        manifest = _describe(name, family, config, await _read_generation(folder, config), tokenizer)
        if tokenizer.spec.kind == "marian":
            return replace(manifest, tasks=await _marian_tasks(folder, name, tokenizer))
        return manifest


async def _read_generation(folder: Folder, config: Json) -> Json:
    found = await read_json(folder, "generation_config.json")
    if found is None:
        if config.get("model_type") in ("bart", "marian"):  # the default of transformers' classes for them
            config = {"forced_eos_token_id": config.get("eos_token_id")} | config
        found = {key: config.get(key) for key in _OPTIONS_IN_CONFIG}
    return {key: value for key, value in found.items() if value is not None}


def _describe(
    name: str, family: str, config: Json, generation: Json, tokenizer: TokenizerDescription
) -> Manifest:
    ids = {key: value for key, value in config.items() if value is not None} | generation
    pad_id = int(ids.get("pad_token_id", 0))
    has_encoder = config.get("is_encoder_decoder", family in _ENCODER_DECODERS)
    start_id = int(ids.get("decoder_start_token_id", ids.get("bos_token_id", pad_id)))
    options = {key: value for key, value in generation.items() if key not in _NOT_OPTIONS and key[0] != "_"}
    if "eos_token_id" in ids:
        options["eos_token_id"] = ids["eos_token_id"]
    own_vocabulary = not config.get("share_encoder_decoder_embeddings", True)
    context = context_length(config)
    return Manifest(
        name=name,
        family=family,
        vocab_size=int(ids.get("decoder_vocab_size" if own_vocabulary else "vocab_size", ids["vocab_size"])),
        decoder_start_id=start_id if has_encoder else None,
        pad_id=pad_id,
        max_prompt_tokens=context if has_encoder else context - 1,
        max_positions=context,
        generation=options,
        tokenizer=tokenizer.spec,
        tasks=_tasks(config, tokenizer),
        variants={},
        files=(),
    )


def _tasks(config: Json, tokenizer: TokenizerDescription) -> Tasks:
    trained_for = config.get("task_specific_params") or {}
    source_language, translate = None, {}
    for task, settings in trained_for.items():
        if pair := re.fullmatch(r"translation_(\w+)_to_(\w+)", task):
            source_language = source_language or pair[1]
            if pair[1] == source_language:
                translate[pair[2]] = settings.get("prefix") or ""
    summarize = None
    if "summarization" in trained_for:
        summarize = trained_for["summarization"].get("prefix") or ""
    return Tasks(source_language, translate, summarize, tokenizer.chat_template, tokenizer.template_tokens)


async def _marian_tasks(folder: Folder, name: str, tokenizer: TokenizerDescription) -> Tasks:
    """A model with several target languages is told which by a token such as >>fr<<."""
    source, target = tokenizer.config.get("source_lang"), tokenizer.config.get("target_lang")
    vocab = await folder.read(tokenizer.spec.files["vocab"]) or b""
    codes = sorted(code.decode() for code in re.findall(rb'">>([\w-]+)<<"\s*:', vocab))
    if pair := re.search(r"opus-mt-(?:tc-\w+-)?(\w+)-(\w+)$", name):  # some uploads lack the two fields
        source, target = source or pair[1], target or pair[2]
    if target in _ENGLISH and _ENGLISH.isdisjoint(codes):  # a vocabulary may serve the way back too
        codes = []
    return Tasks(source, {code: f">>{code}<< " for code in codes} or ({target: ""} if target else {}))
