"""The names by which people and programs call a language: "de", "DE", "de-AT", "deu", "German", "Deutsch"."""

import re

# The BCP 47 code, the English name, and then other codes (ISO 639-2 and 639-3) and the language's own name.
_NAMES = """
    af Afrikaans afr; ar Arabic ara arb; bg Bulgarian bul; bn Bengali ben; ca Catalan cat català;
    cs Czech ces cze čeština; cy Welsh cym wel; da Danish dan dansk; de German deu ger deutsch;
    el Greek ell gre; en English eng englisch anglais; eo Esperanto epo; es Spanish spa español;
    et Estonian est eesti; eu Basque eus baq; fa Persian fas per pes; fi Finnish fin suomi;
    fr French fra fre français französisch; ga Irish gle; gl Galician glg; he Hebrew heb iw; hi Hindi hin;
    hr Croatian hrv; hu Hungarian hun magyar; hy Armenian hye arm; id Indonesian ind; is Icelandic isl ice;
    it Italian ita italiano; ja Japanese jpn 日本語; ka Georgian kat geo; ko Korean kor 한국어;
    lt Lithuanian lit; lv Latvian lav; mk Macedonian mkd; ml Malayalam mal; mr Marathi mar; ms Malay msa;
    mt Maltese mlt; nl Dutch nld dut nederlands; no Norwegian nor nob nb norsk; pl Polish pol polski;
    pt Portuguese por português; ro Romanian ron rum română; ru Russian rus русский; sk Slovak slk slo;
    sl Slovenian slv; sq Albanian sqi alb; sr Serbian srp; sv Swedish swe svenska; sw Swahili swa swh;
    ta Tamil tam; te Telugu tel; th Thai tha; tl Tagalog tgl; tr Turkish tur türkçe; uk Ukrainian ukr;
    ur Urdu urd; vi Vietnamese vie; zh Chinese zho chi cmn 中文
"""
_ROWS = [row.split() for row in _NAMES.split(";")]
_CODES = {name.lower(): row[0] for row in _ROWS for name in row}
_ENGLISH_NAMES = {row[0]: row[1] for row in _ROWS}
_TAGGED = re.compile(r"(\w+?)(?:[-_][a-z\d]{1,8})*(?:\s*\([^()]*\))?")  # "de-AT", "German (Austria)"


def known_code(name: str) -> str | None:
    found = _TAGGED.fullmatch(name.strip().lower())
    return _CODES.get(found[1]) if found else None


def base_code(name: str) -> str:
    """The code without a region or a script. That of a language which is not listed stays as it is."""
    return known_code(name) or re.split("[-_]", name.strip().lower())[0]


def describe_language(name: str) -> str:
    """For a message: "German (de)"."""
    code = known_code(name)
    return f"{_ENGLISH_NAMES[code]} ({code})" if code else f"the language {name!r}"
