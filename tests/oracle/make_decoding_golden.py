"""Write golden/decoding.json and golden/filters.json: what transformers generates, and keeps for sampling.

Run it from the repository's root, in an environment with torch==2.13.0 and transformers==4.55.4:

    python -m tests.oracle.make_decoding_golden
"""

import json
from pathlib import Path

import torch
import transformers

from tests.support.filter_cases import FILTER_CASES, logits_of, summary

GOLDEN = Path(__file__).parent / "golden"
T5, FLAN, SMOL = "google-t5/t5-small", "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"

T5_PROMPTS = [
    "translate English to German: The old house is wonderful.",
    "translate English to French: We will leave early tomorrow, if the weather holds.",
    "summarize: the river rose and rose. the bridge was closed, and the town was cut off for two days.",
]
FLAN_PROMPTS = ["Why is the sky blue?", "Write a short story about a cat who wants to learn how to fly."]
SMOL_PROMPTS = [
    f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
    for question in ("Say hello.", "Name three rivers in Europe, and the seas that they reach.")
]


def t5_grid(tokenizer):
    def ids(text):
        return tokenizer.encode(text, add_special_tokens=False)

    beams = {"num_beams": 3, "num_return_sequences": 3}
    diverse = {"num_beams": 4, "num_beam_groups": 2, "diversity_penalty": 1.0, "num_return_sequences": 4}
    forced = {"num_beams": 4, "num_return_sequences": 2}
    contrastive = {"penalty_alpha": 0.6, "top_k": 4}
    ends = {"eos_token_id": [1, *ids("x.")[-1:]]}
    banned = {"bad_words_ids": [ids("wunderbar"), ids("alte Haus"), ids("Nous"), ids("the bridge"), [1]]}
    return [
        {},
        {"max_length": 7},
        {"min_new_tokens": 14},
        {"min_length": 14, "no_repeat_ngram_size": 2},
        {"no_repeat_ngram_size": 1},
        {"repetition_penalty": 1.8},
        {"suppress_tokens": ids("Das the Nous")},
        {"forced_bos_token_id": ids("Ein")[0], "forced_eos_token_id": 1, "max_new_tokens": 6},
        {"stop_strings": ["te Ha", ","]},
        ends,
        banned,
        {"num_beams": 4},
        beams,
        beams | {"length_penalty": 2.0, "early_stopping": True},
        beams | {"length_penalty": 0.0},
        beams | {"length_penalty": -1.0, "early_stopping": "never"},
        beams | {"length_penalty": 1.5, "early_stopping": "never"},
        beams | {"max_new_tokens": 5},
        beams | {"repetition_penalty": 1.5, "no_repeat_ngram_size": 2, "min_new_tokens": 10},
        beams | {"repetition_penalty": 2.0, "renormalize_logits": True, "suppress_tokens": ids("Das")},
        beams | {"forced_bos_token_id": ids("Ein")[0], "forced_eos_token_id": 1, "max_new_tokens": 8},
        beams | {"stop_strings": ["Haus", ","]},
        beams | ends,
        beams | banned,
        diverse,
        diverse | {"num_beam_groups": 4, "diversity_penalty": 0.5},
        diverse | {"num_beams": 6, "num_beam_groups": 3, "diversity_penalty": 5.0, "early_stopping": True},
        diverse | {"repetition_penalty": 1.5, "length_penalty": 2.0, "early_stopping": "never"},
        diverse | {"forced_eos_token_id": 1, "max_new_tokens": 6, "renormalize_logits": True},
        diverse | ends,
        forced | {"force_words_ids": [ids("Gebäude")]},
        forced | {"force_words_ids": [ids("sehr schön"), ids("demain")], "no_repeat_ngram_size": 2},
        forced
        | {"force_words_ids": [[ids("Gebäude"), ids("le matin"), ids("flood")]], "length_penalty": 2.0},
        forced | {"force_words_ids": [[ids("sehr gut"), ids("sehr alt und schön")], ids("rain")]},
        forced | {"force_words_ids": [ids("ein sehr großes altes Gebäude")], "max_new_tokens": 4},
        forced | {"force_words_ids": [ids("Stadt")], "forced_bos_token_id": ids("Ein")[0]},
        forced | {"force_words_ids": [ids("Stadt")], "early_stopping": True} | ends,
        contrastive,
        {"penalty_alpha": 0.9, "top_k": 3, "repetition_penalty": 1.3},
        contrastive | {"no_repeat_ngram_size": 2, "min_new_tokens": 12},
    ]


def family_grid(tokenizer):
    grid = [{}, {"num_beams": 3, "num_return_sequences": 2}, {"penalty_alpha": 0.6, "top_k": 3}]
    return [options | {"max_new_tokens": 12} for options in grid]


def decoder_only_grid(tokenizer):
    """Here the prompt counts towards repeats and lengths."""
    return [*family_grid(tokenizer), {"repetition_penalty": 1.5, "no_repeat_ngram_size": 2, "max_length": 28}]


def generate(model, tokenizer, prompt, options):
    inputs = tokenizer(prompt, return_tensors="pt")
    output = model.generate(
        **inputs, **options, tokenizer=tokenizer, return_dict_in_generate=True, output_scores=True
    )
    start = 1 if model.config.is_encoder_decoder else inputs.input_ids.shape[1]
    ends = options.get("eos_token_id", [model.generation_config.eos_token_id])
    stops = options.get("stop_strings", [])
    sequences = []
    for padded in output.sequences[:, start:].tolist():
        lengths = (
            length
            for length in range(1, len(padded))
            if padded[length - 1] in ends or any(stop in tokenizer.decode(padded[:length]) for stop in stops)
        )
        sequences.append(padded[: next(lengths, None)])
    scores = getattr(output, "sequences_scores", None)
    return {"ids": sequences, "scores": None if scores is None else [round(x, 5) for x in scores.tolist()]}


def logprobs(model, tokenizer, prompt, ids):
    inputs, labels = tokenizer(prompt, return_tensors="pt").input_ids, torch.tensor([ids])
    if model.config.is_encoder_decoder:
        logits = model(input_ids=inputs, labels=labels).logits[0]
    else:
        logits = model(input_ids=torch.cat([inputs, labels], 1)).logits[0, inputs.shape[1] - 1 : -1]
    return [round(x, 5) for x in logits.log_softmax(-1)[range(len(ids)), ids].tolist()]


def generations(name, prompts, grid):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    loader = transformers.AutoModelForCausalLM if name == SMOL else transformers.AutoModelForSeq2SeqLM
    model = loader.from_pretrained(name, torch_dtype=torch.float32)
    for options in grid(tokenizer):
        if "max_length" not in options:
            options = {"max_new_tokens": 18} | options
        expected = [generate(model, tokenizer, prompt, options) for prompt in prompts]
        if set(options) == {"max_new_tokens"}:
            for prompt, one in zip(prompts, expected, strict=True):
                one["logprobs"] = logprobs(model, tokenizer, prompt, one["ids"][0])
        yield {"model": name, "options": options, "expected": expected}


def filtered(logits, options, least):
    warpers = [
        ("temperature", transformers.TemperatureLogitsWarper, {}),
        ("top_k", transformers.TopKLogitsWarper, {"min_tokens_to_keep": least}),
        ("top_p", transformers.TopPLogitsWarper, {"min_tokens_to_keep": least}),
        ("min_p", transformers.MinPLogitsWarper, {"min_tokens_to_keep": least}),
        ("typical_p", transformers.TypicalLogitsWarper, {"min_tokens_to_keep": least}),
    ]
    scores = torch.from_numpy(logits_of(logits))[None]
    for name, warper, more in warpers:
        if name in options:
            scores = warper(options[name], **more)(None, scores)
    tokens = scores[0].isfinite().nonzero()[:, 0]
    return summary(tokens.numpy(), scores[0, tokens].numpy())


def lines(items):
    return "[\n" + ",\n".join(json.dumps(item, separators=(",", ":")) for item in items) + "\n]"


@torch.no_grad()
def main():
    (GOLDEN / "filters.json").write_text(lines(filtered(*case) for case in FILTER_CASES) + "\n")
    prompts = {T5: T5_PROMPTS, FLAN: FLAN_PROMPTS, SMOL: SMOL_PROMPTS}
    grids = {T5: t5_grid, FLAN: family_grid, SMOL: decoder_only_grid}
    cases = [case for name in prompts for case in generations(name, prompts[name], grids[name])]
    text = f'{{"prompts": {json.dumps(prompts, indent=1)},\n"cases": {lines(cases)}}}\n'
    (GOLDEN / "decoding.json").write_text(text)


if __name__ == "__main__":
    main()
