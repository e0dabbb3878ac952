"""A translation's text, passed on as it becomes final."""

from collections.abc import Callable

from inkhorn.runtime.progress import notify
from inkhorn.tasks.translation.segments import Bitext
from inkhorn.tasks.translation.translation_pass import OnUpdate

OnText = Callable[[str], object]


class TextStream:
    """Gives each sentence once it and all before it have passed their checks. Joined, they are the text."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text = on_text
        self._next = 0  # segment
        self._length = 0  # of what it has given

    def follow(self, bitext: Bitext) -> OnUpdate:
        return lambda changed: self._advance(bitext)

    async def _advance(self, bitext: Bitext) -> None:
        route, segments = bitext.route, bitext.segments
        if route and route.last.forced:  # any sentence may yet be written again, to take a required word
            return
        while self._next < len(segments):
            segment = segments[self._next]
            if not segment.is_finished or segment.awaits_alignment:
                return
            self._next += 1
            await self._give(segment.before + segment.text)

    async def finish(self, text: str) -> None:
        await self._give(text[self._length :])

    async def _give(self, piece: str) -> None:
        self._length += len(piece)
        if piece:
            await notify(self._on_text, piece)
