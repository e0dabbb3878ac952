"""Letters that a model needs and cannot write.

T5's vocabulary has no Ä, Ö, À, Ç, œ or ï. It learned to write the unknown token in their place, which
decoding leaves out: "Öl" would become "l". The letters around the gap tell which one it was.
"""

import re
from collections.abc import Sequence

from inkhorn.languages.language import Language
from inkhorn.runtime.interface import Tokenizer

_GAP = "\ufffd"
_MARKERS = "|®*"


def fill_unknown(token_ids: Sequence[int], tokenizer: Tokenizer, language: Language) -> str | None:
    """The text with a letter for each unknown token, or None if one of them cannot be told."""
    written = tokenizer.decode(token_ids)
    for marker in _MARKERS:
        # Decoding would drop the unknown token, so it is swapped for a piece that shows.
        stand_in = tokenizer.encode_target("x" + marker)[-1]
        if marker not in written and tokenizer.decode([stand_in]) == marker:
            ids = [stand_in if token == tokenizer.unknown_id else token for token in token_ids]
            text = tokenizer.decode(ids).replace(marker, _GAP)
            for pattern, letter in language.rare_letters:
                text = re.sub(pattern.replace("_", _GAP), letter, text)
            return None if _GAP in text else text
    return None
