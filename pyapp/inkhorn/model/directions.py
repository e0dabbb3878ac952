"""The languages that a model reads and writes, from the codes and prompts that its checkpoint uses."""

import re
from functools import lru_cache
from typing import NamedTuple

from inkhorn.languages.codes import base_code, english_name, known_code
from inkhorn.model.catalog import FLAN_T5, LISTINGS
from inkhorn.model.manifest import Manifest


class Direction(NamedTuple):
    source: str  # a bare code, such as "de"
    target: str  # with the script or region that the model tells apart, such as "pt-BR"
    code: str  # the checkpoint's own for the target, such as "pob"
    prefix: str  # of the prompt


# Codes of Opus-MT's that are no standard's, or that name one variety of a language.
_VARIETIES = {"pob": "pt-BR", "mol": "ro-MD", "zht": "zh-Hant"}
_VARIETIES |= {"jap": "ja", "zsm": "ms", "lvs": "lv", "ekk": "et"}
# Opus-MT names a model with several source languages by their group, mostly as in ISO 639-5.
_GROUPS = {
    "roa romance itc": "fr es it pt ro ca gl",
    "gmq scandinavia": "sv da no is",
    "gmw": "de nl af en",
    "gem": "de nl sv da no is af en",
    "north_eu": "de nl sv da no is af",
    "norway": "no",
    "zle": "ru uk be",
    "zlw": "pl cs sk",
    "zls": "bg hr sl sr mk bs",
    "sla": "ru pl cs uk bg hr sl sr mk bs be",
    "sh hbs": "hr sr bs",
    "bat": "lt lv",
    "fiu urj": "fi hu et",
    "grk": "el",
    "cel celtic": "ga cy",
    "inc": "hi bn ur mr gu",
    "iir": "hi fa bn ur mr gu",
    "dra": "ta te ml kn",
    "sem afa": "ar he mt",
    "trk": "tr az",
}
_MEMBERS = {name: members.split() for names, members in _GROUPS.items() for name in names.split()}
_MEMBERS["mul"] = [
    *dict.fromkeys(code for each in _MEMBERS.values() for code in each),
    "zh",
    "ja",
    "vi",
    "th",
]
# The script that is meant where none is named. For any other language, it is Latin.
_SCRIPTS = {
    "Cyrl": "be bg kk mk ru sr uk",
    "Arab": "ar fa ur",
    "Deva": "hi mr",
    "Hans": "zh",
    "Hang": "ko",
    "Hebr": "he",
    "Grek": "el",
}
_USUAL_SCRIPT = {code: script for script, codes in _SCRIPTS.items() for code in codes.split()}
_TRADITIONAL = ("zh-TW", "zh-HK", "zh-MO")
# Its config lists only T5's three targets.
_FLAN_SOURCES = [each.source for each in LISTINGS if each.model == FLAN_T5]


def is_flan(manifest: Manifest) -> bool:
    return manifest.family == "t5" and "flan" in manifest.name.lower()


def can_answer(manifest: Manifest) -> bool:
    """Whether it reads English questions."""
    return manifest.family == "t5" or manifest.tasks.chat_template is not None


def directions_of(manifest: Manifest) -> list[Direction]:
    """Those from the model's main source language come first."""
    targets = [(_tag(code), code, prefix) for code, prefix in manifest.tasks.translate.items()]
    sources = _sources(manifest.tasks.source_language or "en")
    directions = [
        Direction(source, *target)
        for source in sources
        for target in targets
        if len(sources) == 1 or source != base_code(target[0])
    ]
    if directions and is_flan(manifest):
        directions += [
            Direction(source, "en", "en", f"translate {english_name(source)} to English: ")
            for source in _FLAN_SOURCES
        ]
    return directions


def find_direction(manifest: Manifest, source: str | None, to: str) -> Direction | None:
    """Another region will do for the one that is asked for, but another script will not."""
    wanted = _tag(to)
    fitting = [
        each
        for each in directions_of(manifest)
        if (source is None or each.source == base_code(source))
        and (each.code == to or _written_form(each.target) == _written_form(wanted))
    ]

    def distance(each: Direction) -> tuple[bool, ...]:
        # Mandarin without a script's name was trained on a mixture of both.
        is_mixed = each.target == "zh"
        is_exact = each.code == to and to != "zh"
        return not is_exact, is_mixed, each.target != wanted, bool(re.search("-[A-Z]{2}$", each.target))

    return min(fitting, key=distance, default=None)


@lru_cache(256)
def _sources(code: str) -> tuple[str, ...]:
    """Of "deu", "roa" or "ces+slk"."""
    names = re.split("[+ ]", code.strip().lower())
    return (*dict.fromkeys(each for name in names for each in _MEMBERS.get(name, [base_code(_tag(name))])),)


@lru_cache(256)  # every call asks for all of its models' codes
def _tag(code: str) -> str:
    """In BCP 47: "zh-Hans" for "cmn_Hans", and "pt-BR" for "pt_br"."""
    if not re.fullmatch(r"[^\W\d_]+([-_][^\W_]+)*", code := code.strip()):
        return known_code(code) or code
    language, *subtags = re.split("[-_]", code)
    language = _VARIETIES.get(language.lower()) or base_code(language)
    return "-".join([language, *(each.title() if len(each) == 4 else each.upper() for each in subtags)])


def _written_form(tag: str) -> tuple[str, str]:
    language, *subtags = tag.split("-")
    usual = "Hant" if tag in _TRADITIONAL else _USUAL_SCRIPT.get(language, "Latn")
    return language, next((each for each in subtags if len(each) == 4), usual)
