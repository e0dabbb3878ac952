"""The languages that Inkhorn knows something about."""

from functools import lru_cache

from inkhorn.languages.codes import base_code
from inkhorn.languages.english import ENGLISH
from inkhorn.languages.french import FRENCH
from inkhorn.languages.german import GERMAN
from inkhorn.languages.italian import ITALIAN
from inkhorn.languages.language import Language
from inkhorn.languages.others import OTHERS
from inkhorn.languages.romanian import ROMANIAN
from inkhorn.languages.spanish import SPANISH

LANGUAGES = {each.code: each for each in (ENGLISH, GERMAN, FRENCH, ITALIAN, ROMANIAN, SPANISH)}
_OTHERS = {each.code: each for each in OTHERS}


@lru_cache(256)
def find_language(code_or_name: str) -> Language:
    """Its table, which is empty if nothing is known of it. "DE", "de-AT", "deu" and "German" are one."""
    code = base_code(code_or_name)
    return LANGUAGES.get(code) or _OTHERS.get(code) or Language(code)
