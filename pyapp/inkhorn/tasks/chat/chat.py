"""A conversation with a model that has a chat template."""

import asyncio
import reprlib
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any, Unpack

from inkhorn.api import Model
from inkhorn.decoding.options import Options, read_options
from inkhorn.decoding.results import Chunk, Result
from inkhorn.errors import InputTooLongError, ModelError, OptionError
from inkhorn.model.interface import CacheSlot
from inkhorn.runtime.progress import OnProgress, check_callbacks, notify
from inkhorn.tasks.arguments import check_model, check_type
from inkhorn.tasks.chat.context import ContextWarning, fit_context
from inkhorn.tasks.chat.template import open_chat_template
from inkhorn.tasks.warning import OnWarning, warn
from inkhorn.tracing import span

Message = dict[str, str]

_MAX_MESSAGES = 100_000
_ROLES = ("system", "user", "assistant")
_GREEDY = {"num_beams": 1, "do_sample": False}


class Chat:
    """`messages` is the whole state: edit, save or replace it freely. The cache only makes replies sooner."""

    def __init__(
        self,
        model: Model,
        system: str | None = None,
        *,
        messages: Iterable[Mapping[str, str]] = (),
        thinking: bool = False,
        **options: Unpack[Options],
    ) -> None:
        check_model(model)
        check_type("system", system, str | None, "a string")
        check_type("thinking", thinking, bool, "True or False")
        if model.manifest.tasks.chat_template is None:
            raise ModelError(
                f"{model.manifest.name} has no chat template, so it cannot hold a conversation. Give it "
                "single prompts with generate, or load a model such as HuggingFaceTB/SmolLM2-135M-Instruct."
            )
        read_options(options)
        self.model = model
        self.messages = _read_messages(messages)
        if system is not None:
            others = self.messages[1:] if self._has_system_prompt else self.messages
            self.messages = _read_messages([{"role": "system", "content": system}, *others])
        self.dropped = 0  # how many of the oldest messages the latest reply did not see
        self._thinking = thinking
        self._options = options
        self._slot = CacheSlot()
        self._lock = asyncio.Lock()
        self._open_stream: AsyncGenerator[Chunk] | None = None

    @property
    def reused_tokens(self) -> int:
        """How much of the latest prompt was in the cache already."""
        return self._slot.reused_tokens

    async def send(
        self,
        text: str | None = None,
        *,
        on_prefill: OnProgress | None = None,
        on_warning: OnWarning | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Answer `text`. Without one, answer the last user message again, in place of any reply to it."""
        check_callbacks(on_prefill=on_prefill, on_warning=on_warning)
        async with self._lock:
            await self._stop_stream()
            with span("chat", "request", "handle text"):
                async with self._turn(text, on_warning, options) as (prompt, settings):
                    return await self.model.generate(
                        prompt, cache=self._slot, on_prefill=on_prefill, **settings
                    )

    async def stream(
        self,
        text: str | None = None,
        *,
        on_prefill: OnProgress | None = None,
        on_warning: OnWarning | None = None,
        **options: Unpack[Options],
    ) -> AsyncGenerator[Chunk]:
        """Like `send`, in chunks. A later request stops a stream that is still open."""
        check_callbacks(on_prefill=on_prefill, on_warning=on_warning)
        async with aclosing(self._chunks(text, on_prefill, on_warning, options)) as chunks:
            async with self._lock:
                await self._stop_stream()
                self._open_stream = chunks
            while True:
                # Held for one chunk at a time, so that a reader who walks away blocks no one.
                async with self._lock:
                    chunk = await anext(chunks, None)
                if chunk is None:
                    return
                yield chunk

    def close(self) -> None:
        """Free the cache. The conversation can still go on, after a whole prefill."""
        self._slot = CacheSlot()

    @property
    def _has_system_prompt(self) -> bool:
        return bool(self.messages) and self.messages[0]["role"] == "system"

    async def _stop_stream(self) -> None:
        stream, self._open_stream = self._open_stream, None
        if stream is not None:
            await stream.aclose()

    async def _chunks(
        self, text: str | None, on_prefill: OnProgress | None, on_warning: OnWarning | None, options: Options
    ) -> AsyncGenerator[Chunk]:
        async with self._turn(text, on_warning, options) as (prompt, settings):
            chunks = self.model.stream(prompt, cache=self._slot, on_prefill=on_prefill, **settings)
            async with aclosing(chunks):
                async for chunk in chunks:
                    yield chunk

    @asynccontextmanager
    async def _turn(
        self, text: str | None, on_warning: OnWarning | None, options: Options
    ) -> AsyncIterator[tuple[list[int], dict[str, Any]]]:
        """Records the reply as it is written, so that a stop keeps it. An error undoes the turn."""
        settings: dict[str, Any] = {**_GREEDY, **self._options, **options}
        checked = read_options(settings)
        tokens_per_row = self.model.check_options(**settings).tokens_per_row
        if checked.get("truncate"):
            raise OptionError("truncate has no use in a chat: old turns are left out whole, and never cut.")
        asked = _with_question(_read_messages(self.messages), text)
        template = await open_chat_template(
            self.model.manifest.tasks, self.model.tokenizer, thinking=self._thinking
        )
        prompt, dropped = fit_context(self.model, template, asked, checked, tokens_per_row)
        if dropped and dropped != self.dropped:
            count = "oldest message" if dropped == 1 else f"{dropped} oldest messages"
            reason = f"The conversation is too long for the model, which no longer sees the {count}."
            await warn(on_warning, ContextWarning(dropped, reason))

        reply = {"role": "assistant", "content": ""}

        async def record(chunk: Chunk) -> object:
            reply["content"] += chunk.text
            return await notify(checked.get("on_token"), chunk)

        before = self.messages, self.dropped
        self.messages, self.dropped = [*asked, reply], dropped
        try:
            yield prompt, settings | {"on_token": record}
        except Exception:
            self.messages, self.dropped = before
            raise


def _read_messages(messages: Iterable[Mapping[str, str]]) -> list[Message]:
    if not isinstance(messages, Iterable) or isinstance(messages, str | Mapping):
        raise OptionError(f"messages must be a list, not {reprlib.repr(messages)}.")
    copies = []
    for number, message in enumerate(messages, 1):
        if number > _MAX_MESSAGES:
            raise InputTooLongError(f"A chat holds at most {_MAX_MESSAGES:,} messages. Remove the oldest.")
        if not isinstance(message, Mapping) or not isinstance(message.get("content"), str):
            raise OptionError(
                f"Message {number} needs a 'role' and a string as 'content', but is {reprlib.repr(message)}."
            )
        if message.get("role") not in _ROLES:
            raise OptionError(
                f"Message {number} has the role {message.get('role')!r}. The roles are {', '.join(_ROLES)}."
            )
        copies.append(dict(message))
    return copies


def _with_question(messages: list[Message], text: str | None) -> list[Message]:
    """The conversation up to the user message that is to be answered."""
    if text is not None:
        check_type("A message", text, str, "a string")
        return [*messages, {"role": "user", "content": text}]
    if messages and messages[-1]["role"] == "assistant":
        messages = messages[:-1]
    if not messages or messages[-1]["role"] != "user":
        raise OptionError("There is no message to answer. Pass a text.")
    return messages
