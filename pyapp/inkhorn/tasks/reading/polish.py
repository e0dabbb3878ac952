"""T5 writes its summaries as its training data had them: "the bridge opens in march . it is wider ."."""

import re

_WORD = re.compile(r"[^\W\d_]+")
_INSIDE_SENTENCE = re.compile(r"(?<=[\w,;] )[^\W\d_]{2,}")
_SHOUTING = re.compile(r"\b[A-Z]++(?: [A-Z]++\b)+")
_SPACED_STOP = re.compile(r" +([.,])(?!\S)")
_FIRST_WORD = re.compile(r"(?:^| \. )[\"'“‘(]*([^\W\d_]+)")
_UNSETTLED = re.compile(r"(?<!\s)\s*+\S*+\s*+\Z")


class Polisher:
    """Passes text on word by word, with capitals and without a space before a full stop."""

    def __init__(self, source: str) -> None:
        self.text = ""  # what has been passed on
        self._written = ""
        small = {word for word in _WORD.findall(source) if word.islower()}
        words = _INSIDE_SENTENCE.findall(_SHOUTING.sub("", source))
        self._names = {word.lower(): word for word in words if word.lower() not in small}

    def feed(self, text: str, *, is_last: bool) -> str:
        """The part of the summary that is newly certain."""
        self._written += text
        settled = self._written if is_last else _UNSETTLED.sub("", self._written, count=1)
        starts = {found.start(1) for found in _FIRST_WORD.finditer(settled)}

        def cased(found: re.Match[str]) -> str:
            word: str = self._names.get(found[0], found[0])
            return word.capitalize() if found.start() in starts and word.islower() else word

        news = _SPACED_STOP.sub(r"\1", _WORD.sub(cased, settled))[len(self.text) :]
        self.text += news
        return news
