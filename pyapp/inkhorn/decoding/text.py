"""Between tokens and text: decoding as tokens come, stop strings, and the spelling of words."""

from collections.abc import Sequence
from functools import cached_property
from itertools import permutations

from inkhorn.decoding.options import Settings
from inkhorn.decoding.values import Phrase
from inkhorn.errors import OptionError
from inkhorn.runtime.interface import Tokenizer

UNFINISHED = "\ufffd"  # what the first bytes of a character decode to
_CHARACTER_TOKENS = 4  # UTF-8 has at most four bytes to a character


class Detokenizer:
    """Text from tokens as they come, at a cost per token that does not grow with the text.

    New tokens are decoded behind a few old ones, because a text's first token loses its space.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._decode = tokenizer.decode
        self._context: list[int] = []
        self._context_text = ""
        self._pending: list[int] = []

    def add(self, tokens: Sequence[int]) -> str:
        """The text that these tokens add. Half a character waits for its other half."""
        pending = self._pending
        pending += tokens
        if len(pending) > _CHARACTER_TOKENS and self._decode(pending[-_CHARACTER_TOKENS:]).endswith(
            UNFINISHED
        ):
            return ""
        whole = self._decode(self._context + pending)
        if whole.endswith(UNFINISHED):
            return ""
        text = whole[len(self._context_text) :]
        if text.strip():
            self._context, self._context_text = pending, self._decode(pending)
        elif not self._context_text.strip():
            # Nothing visible yet: how a tokenizer treats a space may depend on the spaces before it.
            self._context = (self._context + pending)[-16:]
            self._context_text = self._decode(self._context)
        self._pending = []
        return text


class StopStrings:
    def __init__(self, strings: Sequence[str], tokenizer: Tokenizer) -> None:
        self._strings = strings
        self._tokenizer = tokenizer
        # A token has at least a byte. The spare ones are for special tokens, which have no text.
        self._reach = max((len(string.encode(errors="replace")) for string in strings), default=0) + 8
        self._special_ids = {
            ids[0]
            for ids in (
                tokenizer.encode(string, add_special_tokens=False) for string in strings if string.strip()
            )
            if len(ids) == 1 and ids[0] != tokenizer.unknown_id and not tokenizer.decode(ids)
        }

    def reached(self, written: Sequence[int]) -> bool:
        """Whether the last token completes a stop string, given that no earlier one did."""
        if not self._strings:
            return False
        tail = self._tokenizer.decode(written[-self._reach :])
        return written[-1] in self._special_ids or any(string in tail for string in self._strings)

    def cut(self, text: str) -> str:
        return text[: min((text.index(string) for string in self._strings if string in text), default=None)]

    def safe_length(self, text: str) -> int:
        """How much of `text` cannot turn out to be the start of a stop string."""
        for start in range(max(0, len(text) - self._reach), len(text)):
            if any(string.startswith(text[start:]) for string in self._strings):
                return start
        return len(text)


class TokenTexts:
    def __init__(self, tokenizer: Tokenizer, size: int) -> None:
        self.tokenizer = tokenizer
        self.size = size

    @cached_property
    def pieces(self) -> list[str]:
        """The text that each token adds in the middle of a text."""
        lead = self.tokenizer.encode_target(".")
        skip = len(self.tokenizer.decode(lead))
        return [self.tokenizer.decode([*lead, token])[skip:] for token in range(self.size)]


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
    phrase = spellings(word, tokenizer)[-1]
    if not phrase or tokenizer.unknown_id in phrase:
        raise OptionError(f"force_words has {word!r}, which this model's vocabulary cannot spell.")
    return phrase


def _shortest(phrases: Sequence[Phrase]) -> tuple[Phrase, ...]:
    """Without the phrases that start with another, which would have met the constraint by then."""
    unique = dict.fromkeys(phrases)
    return tuple(one for one in unique if not any(one[:end] in unique for end in range(1, len(one))))


def spellings(word: str, tokenizer: Tokenizer) -> list[Phrase]:
    """At the start of a text and, where the tokenizer makes a difference, after a space."""
    first, spaced = tuple(tokenizer.encode_target(word)), tuple(tokenizer.encode_target(f" {word}"))
    return [first, spaced] if tokenizer.decode(spaced).startswith(" ") else [first]
