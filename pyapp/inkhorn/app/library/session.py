"""What the `LanguageModel` of inkhorn.js runs. The page holds each session's messages."""

import asyncio
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from inkhorn.api import Model
from inkhorn.app.pool import using
from inkhorn.decoding.results import Chunk
from inkhorn.model.interface import CacheSlot
from inkhorn.tasks.chat.context import prompt_limits
from inkhorn.tasks.chat.template import ChatTemplate, open_chat_template

Message = dict[str, str]

LONGEST_RESPONSE = 1024  # tokens; a small model that has begun to repeat itself never ends
_CACHES = 2  # sessions that keep theirs, and responses that are written at once
_MEASURED = 1_000_000  # characters. A longer message is measured by its start.

_writing = asyncio.Semaphore(_CACHES)


@dataclass
class _Shared:
    """What a model's sessions share."""

    template: ChatTemplate
    per_message: int  # tokens that the template adds
    window: int
    slots: dict[int, CacheSlot] = field(default_factory=dict)  # by session, the latest last

    def usage(self, text: str) -> int:
        start = text[:_MEASURED]
        tokens = len(self.template.tokenizer.encode(start, add_special_tokens=False, plain=True))
        return self.per_message + math.ceil(tokens * len(text) / max(len(start), 1))

    def measure(self, messages: list[Message], constraint: dict[str, str]) -> dict[str, Any]:
        """The messages as the model will see them, and the tokens that each takes."""
        asking = [each for each in messages if each["role"] == "user"]
        if asking and "schema" in constraint:
            asking[-1]["content"] += _hint(json.loads(constraint["schema"]))
        return {"messages": messages, "usages": [self.usage(each["content"]) for each in messages]}

    @contextmanager
    def cache(self, session: int) -> Iterator[CacheSlot]:
        """Its own, or else that of the longest idle session, with which a clone has its start in common."""
        is_new = session not in self.slots and len(self.slots) >= _CACHES
        slot = self.slots.pop(next(iter(self.slots)) if is_new else session, None) or CacheSlot()
        try:
            yield slot
        finally:
            self.slots = dict([*self.slots.items(), (session, slot)][-_CACHES:])


_shared: WeakKeyDictionary[Model, _Shared] = WeakKeyDictionary()


async def _share(model: Model) -> _Shared:
    if model not in _shared:
        template = await open_chat_template(model.manifest.tasks, model.tokenizer)
        turns = [{"role": role, "content": ""} for role in ("user", "assistant", "user")]
        one, three = len(template.encode(turns[:1])), len(template.encode(turns))
        per_message = max(math.ceil((three - one) / 2), 1)
        limit, _ = prompt_limits(model, {}, model.check_options(num_beams=1).tokens_per_row)
        _shared[model] = _Shared(template, per_message, limit - one + per_message)
    return _shared[model]


async def context_window(emit: object, model: str) -> int:
    """The tokens for messages, after those of the template's own words and the room for a response."""
    async with using(model) as loaded:
        return (await _share(loaded)).window


async def measure(
    emit: object, model: str, messages: list[Message], constraint: dict[str, str], with_hint: bool
) -> dict[str, object]:
    async with using(model) as loaded:
        if constraint:
            loaded.check_options(**_constraint_options(constraint))
        return (await _share(loaded)).measure(messages, constraint if with_hint else {})


async def respond(
    emit: Callable[[str], object],
    model: str,
    session: int,
    history: list[Message],
    room: int,
    messages: list[Message],
    ends_in_prefix: bool,
    constraint: dict[str, str],
    with_hint: bool,
    top_k: int,
    temperature: float,
    streaming: bool,
) -> dict[str, Any]:
    """As `measure`, with a `response` if the messages fit the `room`. Its `usage` is what it adds."""
    options: dict[str, Any] = {"num_beams": 1, "do_sample": False, **_constraint_options(constraint)}
    if temperature and top_k > 1:
        options |= {"do_sample": True, "top_k": top_k, "temperature": temperature}
    prefix = messages[-1]["content"] if ends_in_prefix else ""
    if prefix and constraint:
        options["grammar_prefix"] = prefix

    def pass_on(chunk: Chunk) -> None:
        emit(chunk.text)

    async with _writing, using(model) as loaded:
        shared = await _share(loaded)
        measured = shared.measure(messages, constraint if with_hint else {})
        if sum(measured["usages"]) > room:
            loaded.check_options(**options)  # before any turn gives way to it
            return measured
        prompt = shared.template.encode([*history, *messages[: len(messages) - ends_in_prefix]])
        if prefix:
            prompt += loaded.tokenizer.encode(prefix, add_special_tokens=False, plain=True)
        with shared.cache(session) as slot:
            on_token = pass_on if streaming else None
            result = await loaded.generate(
                prompt, cache=slot, max_new_tokens=LONGEST_RESPONSE, on_token=on_token, **options
            )
    usage = shared.usage(result.text) - shared.per_message * ends_in_prefix
    return measured | {
        "response": {"text": result.text, "usage": usage, "cut": result.finish_reason == "length"}
    }


def _hint(schema: dict[str, Any]) -> str:
    """Shown the schema itself, a small model copies it, or puts the whole question into the first field."""
    kind = schema.get("type", "object" if "properties" in schema else None)
    return f"\n\nAnswer with a JSON {kind}." if kind in ("object", "array") else ""


def _constraint_options(constraint: dict[str, str]) -> dict[str, Any]:
    if "schema" in constraint:
        return {"json_schema": json.loads(constraint["schema"])}
    return {"regex": constraint["regex"]} if constraint else {}
