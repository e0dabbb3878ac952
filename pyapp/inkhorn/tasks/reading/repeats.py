"""Ending a summary where it starts to go round in circles, as greedy search with a small model often does."""

import re

_SENTENCE = re.compile(r"\s*+((?:[^.!?\n]++|[.!?](?!\s))*+[.!?\n]?)")
_SHORTEST_REPEAT = 20  # characters; shorter ones may be list numbers or abbreviations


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
