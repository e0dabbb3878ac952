"""What a word is in any script. To `re` and `str`, the vowel sign of "है" is no part of a word."""

import re
import unicodedata

# For a pattern's character class. The marks, with the letters of the Indian scripts among which they lie.
MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u065f"
    "\u0670\u06d6-\u06dc\u06df-\u06ed\u0900-\u0963\u0971-\u09e3\u09fe-\u0a63\u0a70-\u0ae3\u0af9-\u0b63"
    "\u0b82-\u0bd7\u0c00-\u0c63\u0c80-\u0ce3\u0cf1-\u0d63\u0d81-\u0ddf\u0df2\u0df3\u0e31\u0e34-\u0e3a"
    "\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ece\u102b-\u103e\u1056-\u108f\u109a-\u109d\u135d-\u135f"
    "\u17b4-\u17d3\u17dd\u200c\u200d\u3099\u309a"
)
# The letters that no space parts: Thai, Lao, Burmese, Khmer, Japanese and Chinese. A pattern with them is
# slow to compile, so most text is sent past it.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
# Korean has spaces, but joins its particles to any word, as in "a@b.com으로".
JOINING = UNSPACED + "\uac00-\ud7a3"
LETTER = rf"(?:[^\W\d_]|[{MARKS}])"

_WORD = re.compile(rf"[^\W\d_]{LETTER}*")
_TWO_LETTERS = re.compile(rf"[^\W\d_]{LETTER}")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def is_mark(character: str) -> bool:
    """An accent or a vowel sign, and not what chooses an emoji's form."""
    return unicodedata.category(character) in ("Mn", "Mc") and character not in "\ufe0e\ufe0f"


def is_unspaced(character: str) -> bool:
    is_possible = "\u0e01" <= character < "\u1800" or character > "\u3000"
    return is_possible and re.match(f"[{UNSPACED}]", character) is not None


def is_joining(character: str) -> bool:
    """Whether a word of another script may touch this letter without being part of its word."""
    return "\uac00" <= character <= "\ud7a3" or is_unspaced(character)


def has_joining_letters(text: str) -> bool:
    return not text.isascii() and any(map(is_joining, set(text)))


def blank_joining_letters(text: str) -> str:
    """With a space for each, so that a pattern finds the edges of what stands between them."""
    return re.sub(f"[{JOINING}]", " ", text) if has_joining_letters(text) else text


def find_words(text: str) -> list[str]:
    """Runs of letters, with their marks."""
    return _WORD.findall(text)


def has_word(text: str) -> bool:
    """Two letters, or one character of Chinese, Japanese or Korean."""
    return bool(_TWO_LETTERS.search(text)) or any(each >= "\u2e80" and each.isalpha() for each in text)


def size_in_letters(text: str) -> int:
    """A character of Chinese, Japanese or Korean says about as much as three letters, and a kana as two."""
    if text.isascii():
        return len(text)
    return len(text) + sum(2 - (each < "\u3100") for each in text if "\u3040" < each < "\uff00")


def count_words(text: str) -> int:
    """Where a script leaves no spaces, a word is taken to have the size of six letters."""
    return sum(
        max(size_in_letters(each) // 6, 1) if any(map(is_unspaced, each)) else 1 for each in text.split()
    )


def ascii_digits(text: str) -> str:
    """With 0 to 9 in the place of other scripts' digits."""
    return text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
