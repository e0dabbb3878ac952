"""Words given as text, `force_words` and `bad_words`, in terms of tokens."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import permutations

from inkhorn.decoding.settings import Phrase, Settings
from inkhorn.errors import OptionError
from inkhorn.runtime.interface import Tokenizer


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, size: int) -> None:
        self.tokenizer = tokenizer
        self._size = size

    @cached_property
    def pieces(self) -> list[str]:
        """The text that each token adds in the middle of a text."""
        lead = self.tokenizer.encode_target(".")
        skip = len(self.tokenizer.decode(lead))
        return [self.tokenizer.decode([*lead, token])[skip:] for token in range(self._size)]


def forced_phrases(settings: Settings, tokenizer: Tokenizer) -> tuple[tuple[Phrase, ...], ...]:
    """The constraints. Each is met by any one of its phrases."""
    for phrases in settings.force_words_ids:
        for short, long in permutations(phrases, 2):
            if long[: len(short)] == short:
                raise OptionError(
                    f"In an either-or set of force_words_ids, {list(short)} is the start of {list(long)}. "
                    "Keep only one of them."
                )
    spelt = ([_spell_forced(word, tokenizer) for word in words] for words in settings.force_words)
    return (*settings.force_words_ids, *map(_shortest, spelt))


def _spell_forced(word: str, tokenizer: Tokenizer) -> Phrase:
    phrase = _spellings(word, tokenizer)[-1]
    if not phrase or tokenizer.unknown_id in phrase:
        raise OptionError(f"force_words has {word!r}, which this model's vocabulary cannot spell.")
    return phrase


def _shortest(phrases: Sequence[Phrase]) -> tuple[Phrase, ...]:
    """Without the phrases that start with another, which would have met the constraint by then."""
    unique = dict.fromkeys(phrases)
    return tuple(one for one in unique if not any(one[:end] in unique for end in range(1, len(one))))


def _spellings(word: str, tokenizer: Tokenizer) -> list[Phrase]:
    """At the start of a text and, where the tokenizer makes a difference, after a space."""
    first, spaced = tuple(tokenizer.encode_target(word)), tuple(tokenizer.encode_target(f" {word}"))
    return [first, spaced] if tokenizer.decode(spaced).startswith(" ") else [first]


def banned_phrases(settings: Settings, tokenizer: Tokenizer) -> list[Phrase]:
    spelt = (phrase for word in settings.bad_words for phrase in _spellings(word, tokenizer))
    # Other spellings are `BannedWords`' job, but it cannot see a character that takes several tokens.
    return [*settings.bad_words_ids, *(one for one in spelt if "\ufffd" in tokenizer.decode(one[-1:]))]


class BannedWords:
    """Keeps words out however they are spelt: denied a word's token, a model often writes it in two."""

    def __init__(self, words: Sequence[str], vocabulary: Vocabulary) -> None:
        self._pieces = vocabulary.pieces
        self._reach = max(map(len, words)) + 1
        leads: dict[str, list[str]] = {}  # the rest of a word -> what comes before it
        for word in words:
            for split in range(len(word)):
                leads.setdefault(word[split:], []).append(word[:split])
        inside = re.compile(rf"\W(?:{'|'.join(map(re.escape, words))})")
        self._always = [token for token, piece in enumerate(self._pieces) if inside.search(piece)]
        self._after: dict[str, list[int]] = {}  # the start of a word -> the tokens that complete it
        for token, piece in enumerate(self._pieces):
            for end in range(1, len(piece) + 1):
                for lead in leads.get(piece[:end], ()):
                    self._after.setdefault(lead, []).append(token)

    def completions(self, written: Phrase) -> list[int]:
        """The tokens with which a banned word would stand at the start of a word."""
        tail = ""
        for token in reversed(written):
            tail = self._pieces[token] + tail
            if len(tail) >= self._reach:
                break
        banned = list(self._always)
        for start in range(len(tail) + 1):
            if start == 0 or not tail[start - 1].isalnum():
                banned += self._after.get(tail[start:], ())
        return banned
