"""A checkpoint's chat template, as the text and the tokens of a prompt."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from inkhorn.model.manifest import Tasks
from inkhorn.runtime.host import packages
from inkhorn.runtime.interface import Tokenizer

Messages = Sequence[Mapping[str, str]]


@dataclass(frozen=True)
class ChatTemplate:
    render: Callable[[Messages], str]  # the conversation, up to where the assistant's reply starts
    tokenizer: Tokenizer

    def encode(self, messages: Messages) -> list[int]:
        """Only the template can write special tokens, so that no message forges a turn."""
        escape = self.tokenizer.escape
        escaped = [{"role": message["role"], "content": escape(message["content"])} for message in messages]
        return self.tokenizer.encode(self.render(escaped), add_special_tokens=False)


async def open_chat_template(tasks: Tasks, tokenizer: Tokenizer, *, thinking: bool = False) -> ChatTemplate:
    assert tasks.chat_template is not None
    await packages.require("markupsafe", "jinja2")
    from inkhorn.tasks.chat.sandbox import compile_template, render

    return ChatTemplate(
        partial(render, compile_template(tasks.chat_template), tasks.template_tokens, thinking=thinking),
        tokenizer,
    )
