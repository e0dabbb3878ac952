"""Letters that a model needs and cannot write.

T5's vocabulary has no Ä, Ö, À, Ç, œ or ï. It learned to write the unknown token in their place, which
decoding leaves out: "Öl" would become "l". The letters around the gap tell which one it was.
"""

import re
from collections.abc import Sequence

from inkhorn.runtime.interface import Tokenizer

_GAP = "\ufffd"
_MARKERS = "|®*"
# By target language; the first pattern that fits a gap fills it.
_LETTERS = {
    "de": (
        (r"(?<!\w)_(?=l(?!t)|ff|st|ko|kum|d[en]|sen?\b|rt|fen)", "Ö"),
        (r"(?<!\w)_(?=[a-zß]{2})", "Ä"),
    ),
    "fr": (
        (r"(?<![\w'’])_(?= \w)", "À"),
        (r"(?<!\w)_(?=a\b)", "Ç"),
        (r"(?<!\w)_(?=t(?:re|es)\b)", "Ê"),
        (r"(?<!\w)_(?=g[eé])", "Â"),
        (r"(?<![aeiou])_(?=u[dfrvx]|u\b|il|tus|c|st|so)", "œ"),
        (r"(?<=No)_(?=l)|(?<=Isra)_(?=l\b)|(?<=Citro)_|(?<=gu)_\b", "ë"),
        (r"(?<=[aou])_(?=[a-z])", "ï"),
    ),
}


def fill_unknown(token_ids: Sequence[int], tokenizer: Tokenizer, language: str) -> str | None:
    """The text with a letter for each unknown token, or None if one of them cannot be told."""
    written = tokenizer.decode(token_ids)
    for marker in _MARKERS:
        # Decoding would drop the unknown token, so it is swapped for a piece that shows.
        stand_in = tokenizer.encode_target("x" + marker)[-1]
        if marker not in written and tokenizer.decode([stand_in]) == marker:
            ids = [stand_in if token == tokenizer.unknown_id else token for token in token_ids]
            text = tokenizer.decode(ids).replace(marker, _GAP)
            for pattern, letter in _LETTERS.get(language, ()):
                text = re.sub(pattern.replace("_", _GAP), letter, text)
            return None if _GAP in text else text
    return None
