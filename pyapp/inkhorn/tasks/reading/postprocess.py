"""What is done to a summary as it streams: it gets its capitals, and ends on a whole, new sentence."""

import re

from inkhorn.decoding.results import FinishReason
from inkhorn.documents.text.sentences import ends_sentence, sentence_spans

_SENTENCE = re.compile(r"\s*+((?:[^.!?\n]++|[.!?](?!\s))*+[.!?\n]?)")
_SHORTEST_REPEAT = 20  # characters; shorter ones may be list numbers or abbreviations
_WORD = re.compile(r"[^\W\d_]+")
_INSIDE_SENTENCE = re.compile(r"(?<=[\w,;] )[^\W\d_]{2,}")
_SHOUTING = re.compile(r"\b[A-Z]++(?: [A-Z]++\b)+")
_SPACED_STOP = re.compile(r" +([.,])(?!\S)")
_FIRST_WORD = re.compile(r"(?:^| \. )[\"'“‘(]*([^\W\d_]+)")
_OPEN_NUMBER = re.compile(r"(?<!\d)\d{1,3}\.$")
_UNSETTLED = re.compile(r"(?<!\s)\s*+\S*+\s*+\Z")


class RepeatFilter:
    """Passes text on as it comes, but holds a sentence back for as long as it could be a repetition."""

    def __init__(self) -> None:
        self.text = ""  # what has been passed on
        self.is_repeating = False
        self._written = ""

    def feed(self, text: str, *, is_last: bool) -> str:
        """The part of the summary that is newly certain."""
        self._written += text
        written, earlier = self._written.strip(), list[str]()
        end = len(written)
        for found in _SENTENCE.finditer(written):
            sentence = found[1].strip().casefold()
            is_open = found.end() == len(written)
            if sentence in earlier and len(sentence) >= _SHORTEST_REPEAT:
                self.is_repeating, end = True, found.start()
                break
            if sentence and is_open and any(other.startswith(sentence) for other in earlier):
                # What is still open at the very end was cut off while it repeated, unless it is short.
                if not is_last or len(sentence) >= _SHORTEST_REPEAT:
                    end = found.start()
                break
            earlier.append(sentence)
        news = written[len(self.text) : end].rstrip()
        self.text += news
        return news


class Truecaser:
    """Mends T5's "the bridge opens in march . it is wider .", and passes it on word by word."""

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


class SentenceGate:
    """Passes text on in whole sentences, so that no summary ends in the middle of one."""

    def __init__(self, language: str) -> None:
        self.text = ""  # what has been passed on
        self._written = ""
        self._language = language

    def feed(self, text: str, ending: FinishReason | None) -> str:
        """The part of the summary that is newly certain."""
        self._written += text
        spans = sentence_spans(self._written, self._language)
        end = spans[-2][1] if spans[1:] else 0
        # A full stop at the length limit may be that of "Dr." or "3.5".
        is_whole = ending and len(sentence_spans(f"{self._written} Xx", self._language)) > len(spans)
        if ending == "stop" or (is_whole and not (ending == "length" and _OPEN_NUMBER.search(self._written))):
            end = len(self._written)
        elif ending == "end" and spans and not end:  # a model may leave out its only full stop
            self._written = self._written.rstrip(" ,;:") + "." * (not ends_sentence(self._written))
            end = len(self._written)
        news = self._written[len(self.text) : end]
        self.text += news
        return news
