"""The languages that Inkhorn knows something about."""

from inkhorn.languages.language import Language

_ENGLISH = Language(
    "en",
    "English",
    own_function_words=(
        *("the", "and", "were", "with", "this", "that", "it", "they", "you", "not", "very", "would"),
        *("there", "our", "your", "their", "from", "which", "what", "she"),
    ),
    shared_function_words=(
        *("is", "we", "have", "had", "but", "my", "of", "to", "for", "at", "be", "been", "his", "too"),
        *("no", "was", "are"),
    ),
    conjunctions=("but", "because", "although", "while", "so"),
    minus="minus",
    currency_words={
        "dollars": ("buck", "cent", "dime", "nickel", "penn"),
        "euros": ("euro",),
        "pounds": ("pound", "sterling", "quid"),
    },
)

_GERMAN = Language(
    "de",
    "German",
    minus="minus",
    currency_words={"pounds": ("pfund",)},
    rare_letters=(
        (r"(?<!\w)_(?=l(?!t)|ff|st|ko|kum|d[en]|sen?\b|rt|fen)", "Ö"),
        (r"(?<!\w)_(?=[a-zß]{2})", "Ä"),
    ),
)

_FRENCH = Language(
    "fr",
    "French",
    minus="moins",
    currency_words={"pounds": ("livre",)},
    rare_letters=(
        (r"(?<![\w'’])_(?= \w)", "À"),
        (r"(?<!\w)_(?=a\b)", "Ç"),
        (r"(?<!\w)_(?=t(?:re|es)\b)", "Ê"),
        (r"(?<!\w)_(?=g[eé])", "Â"),
        (r"(?<![aeiou])_(?=u[dfrvx]|u\b|il|tus|c|st|so)", "œ"),
        (r"(?<=No)_(?=l)|(?<=Isra)_(?=l\b)|(?<=Citro)_|(?<=gu)_\b", "ë"),
        (r"(?<=[aou])_(?=[a-z])", "ï"),
    ),
)

_ITALIAN = Language("it", "Italian", minus="meno")
_ROMANIAN = Language("ro", "Romanian", minus="minus")
_SPANISH = Language("es", "Spanish", minus="menos", currency_words={"pounds": ("libra",)})

LANGUAGES = {each.code: each for each in (_ENGLISH, _GERMAN, _FRENCH, _ITALIAN, _ROMANIAN, _SPANISH)}


def find_language(code_or_name: str) -> Language:
    """Its table, which is empty if nothing is known of it."""
    wanted = code_or_name.strip().lower()
    known = (each for each in LANGUAGES.values() if wanted in (each.code, each.name.lower()))
    return next(known, Language(wanted))
