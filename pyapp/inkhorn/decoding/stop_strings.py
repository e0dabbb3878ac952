"""Finding stop strings, and keeping them out of the text."""

from collections.abc import Sequence

from inkhorn.runtime.interface import Tokenizer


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
