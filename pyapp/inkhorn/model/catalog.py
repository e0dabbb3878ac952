"""The catalog: the published models for each direction, best first. docs/languages.md has its sources."""

from collections.abc import Mapping
from typing import NamedTuple

from inkhorn.errors import InkhornError, UnknownModelError
from inkhorn.languages.codes import base_code, english_name

PIVOT = "en"  # nearly every published model translates into it or out of it
T5_SMALL = "google-t5/t5-small"
FLAN_T5 = "google/flan-t5-base"

# Helsinki-NLP/opus-mt-SOURCE-TARGET, with the BLEU on FLORES dev that Mozilla published for it in
# github.com/mozilla/firefox-translations-models, commit e7957fc, evaluation/PAIR/flores-dev.opusmt.*.bleu.
_OPUS_MT = """
    af-en 43.2  en-af 32.3    ar-en 33.9  en-ar 21.6    bg-en 36.4  en-bg 32.5    bn-en 19.5
    ca-en 29.9  en-ca 29.6    cs-en 34.3  en-cs 28.9    da-en 45.1  en-da 42.6    de-en 41.2  en-de 36.3
    en-el 24.9                es-en 28.0  en-es 26.6    et-en 33.9  en-et 23.4    fi-en 31.1  en-fi 25.4
    fr-en 43.0  en-fr 47.7    gl-en 21.9  en-gl 19.8    en-he 27.0                hi-en 20.1  en-hi 13.9
    hu-en 31.9  en-hu 24.8    id-en 35.1  en-id 37.2    is-en 26.4  en-is 18.7    it-en 30.2  en-it 26.8
    ja-en 19.4                ko-en 22.1                lv-en 31.2                nl-en 30.1  en-nl 25.6
    pl-en 25.9                en-ro 33.6                ru-en 29.6  en-ru 26.5    sk-en 34.0  en-sk 30.3
    sv-en 46.8  en-sv 43.8    th-en 21.4                tl-en 35.0  en-tl 33.5    tr-en 33.0
    uk-en 28.6  en-uk 19.7    vi-en 26.2  en-vi 26.0    zh-en 23.0  en-zh 31.0
"""
# For directions that this evaluation lacks. The big ones are in github.com/Helsinki-NLP/Opus-MT, commit
# e3c6956, hf/opus-mt-releases-*.txt. ROMANCE-en is in transformers' documentation of Marian, and en-zlw in
# github.com/Helsinki-NLP/Tatoeba-Challenge, models/eng-zlw.
_OPUS_MT_UNSCORED = {
    **{pair: f"tc-big-{pair}" for pair in ("el-en", "he-en", "lt-en", "en-lt", "en-lv", "en-pt", "en-tr")},
    **dict.fromkeys(("pt-en", "ro-en"), "ROMANCE-en"),
    "en-pl": "en-zlw",
}
# Measured by bench/directions.py, on every tenth sentence. A direction under 18 BLEU is left out.
_T5 = {
    T5_SMALL: "en-de 29.0  en-fr 38.7  en-ro 26.1",
    FLAN_T5: "de-en 23.6  fr-en 28.7  es-en 20.5  gl-en 23.6  pt-en 26.1  ro-en 24.7",
}
_LEAST_BLEU = 18


class Listing(NamedTuple):
    model: str  # its id on the Hugging Face Hub
    source: str
    target: str
    bleu: float | None
    licence: str
    is_rough: bool
    is_verified: bool  # whether Inkhorn has run its real weights


def _scored(table: str) -> list[tuple[str, float]]:
    words = table.split()
    return list(zip(words[::2], map(float, words[1::2]), strict=True))


def _opus_mt(name: str, pair: str, bleu: float | None) -> Listing:
    is_rough = bleu is not None and bleu < _LEAST_BLEU
    return Listing(f"Helsinki-NLP/opus-mt-{name}", pair[:2], pair[3:], bleu, "CC-BY-4.0", is_rough, False)


LISTINGS = (
    *(_opus_mt(pair, pair, bleu) for pair, bleu in _scored(_OPUS_MT)),
    *(_opus_mt(name, pair, None) for pair, name in _OPUS_MT_UNSCORED.items()),
    *(
        Listing(model, pair[:2], pair[3:], bleu, "Apache-2.0", True, True)
        for model, table in _T5.items()
        for pair, bleu in _scored(table)
    ),
)


def listings_for(source: str, target: str) -> list[Listing]:
    return [each for each in LISTINGS if (each.source, each.target) == (base_code(source), base_code(target))]


def is_rough(model: str) -> bool:
    """Every T5 is: it translates on the side, and clearly worse than a model that was trained for it."""
    return "t5-" in model.lower() or any(each.is_rough for each in LISTINGS if each.model == model)


def is_fallback(model: str) -> bool:
    """Whether the catalog has a better model wherever it lists this one."""
    return model in _T5


def explain_failure(model: str, error: InkhornError) -> str:
    """Nobody typed this name, so advice on its spelling would mislead."""
    if isinstance(error, UnknownModelError):
        return f"The Hugging Face Hub did not give {model}."
    return f"{model} could not be used: {str(error).removesuffix('.')}."


def explain_fallback(taken: Listing, failures: Mapping[str, InkhornError]) -> str:
    """`failures` are those of the better models."""
    direction = f"{english_name(taken.source)} to {english_name(taken.target)}"
    rough = ", whose translations are rough" if taken.is_rough else ""
    reasons = " ".join(explain_failure(*each) for each in failures.items())
    return f"{reasons} So {direction} uses {taken.model}{rough}."
