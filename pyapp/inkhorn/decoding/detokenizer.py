"""Text from tokens as they come, at a cost per token that does not grow with the text."""

from collections.abc import Sequence

from inkhorn.runtime.interface import Tokenizer

UNFINISHED = "\ufffd"  # what the first bytes of a character decode to
_CHARACTER_TOKENS = 4  # UTF-8 has at most four bytes to a character


class Detokenizer:
    """New tokens are decoded behind a few old ones, because a text's first token loses its space."""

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
