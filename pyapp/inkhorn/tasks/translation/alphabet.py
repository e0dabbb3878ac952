"""The characters that a model can read, and how it gets the words that have others."""

import re
import unicodedata
from weakref import WeakKeyDictionary

from inkhorn.api import Model
from inkhorn.runtime.interface import Tokenizer

_LIGATURES = {"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"}
_WORD = re.compile(r"[^\W\d_]+")


class Alphabet:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._known: dict[str, bool] = {}

    def knows(self, character: str) -> bool:
        """Whether it survives the tokenizer."""
        if character not in self._known:
            self._known[character] = self._survives(character)
        return self._known[character]

    def knows_roughly(self, character: str) -> bool:
        """Whether it does once it is folded."""
        return all(map(self.knows, self._folded(character)))

    def fold(self, text: str) -> str:
        """Without the accents that the model lacks. T5 understands "pais", and cannot read "país"."""
        return text if text.isascii() else "".join(map(self._folded, text))

    def unfold(self, translation: str, source: str) -> str:
        """With their accents back on the names that the model has copied from the folded source."""
        if source.isascii():
            return translation
        words = _WORD.findall(source)
        names = {self.fold(word): word for word in words if word[0].isupper()}
        return _WORD.sub(
            lambda word: word[0] if word[0] in words else names.get(word[0], word[0]), translation
        )

    def _folded(self, character: str) -> str:
        if character in "¿¡" and not self.knows(character):
            return ""  # the mark at the sentence's end says the same
        if self.knows(character) or not character.isalpha():
            return character
        plain = _LIGATURES.get(character) or unicodedata.normalize("NFD", character)[0]
        return plain if plain.isascii() else character

    def _survives(self, character: str) -> bool:
        if character.isspace() or character in "…\xad\u2010\u2011":
            return True
        category = unicodedata.category(character)
        # A tokenizer drops control characters, and would turn "m²" into "m2". A ligature may be taken apart.
        is_compatible = unicodedata.normalize("NFKC", character) == character
        if not (is_compatible or category in ("Ll", "Lu", "Po")):
            return False
        if category[0] == "C" or (category == "So" and character not in "°®"):
            return False
        ids = self._tokenizer.encode(character, add_special_tokens=False, plain=True)
        return bool(ids) and self._tokenizer.unknown_id not in ids


# Kept, so that no keystroke has to ask the tokenizer again.
_alphabets: WeakKeyDictionary[Model, Alphabet] = WeakKeyDictionary()


def alphabet_of(model: Model) -> Alphabet:
    if model not in _alphabets:
        _alphabets[model] = Alphabet(model.tokenizer)
    return _alphabets[model]
