"""A checkpoint's chat template, rendered as transformers renders it, in Jinja's sandbox."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.manifest import Tasks
from inkhorn.runtime.host import packages
from inkhorn.runtime.interface import Tokenizer

if TYPE_CHECKING:
    from jinja2 import Template

Messages = Sequence[Mapping[str, str]]

_MAX_TEMPLATE_CHARACTERS = 50_000


class ChatTemplate:
    def __init__(self, template: "Template", tokens: Mapping[str, str], tokenizer: Tokenizer) -> None:
        self._template = template
        self._tokens = tokens
        self._tokenizer = tokenizer

    def render(self, messages: Messages) -> str:
        """The conversation, up to where the assistant's reply starts."""
        from inkhorn.tasks.chat.sandbox import budget_for

        try:
            with budget_for(messages):
                return self._template.render(
                    messages=messages, tools=None, documents=None, add_generation_prompt=True, **self._tokens
                )
        except OptionError:
            raise
        except Exception as error:  # a template is a program, and can fail in any way
            raise ModelError(f"The model's chat template failed: {error}") from error

    def encode(self, messages: Messages) -> list[int]:
        """Only the template can write special tokens, so that no message forges a turn."""
        escape = self._tokenizer.escape
        escaped = [{"role": message["role"], "content": escape(message["content"])} for message in messages]
        return self._tokenizer.encode(self.render(escaped), add_special_tokens=False)


async def open_chat_template(tasks: Tasks, tokenizer: Tokenizer) -> ChatTemplate:
    assert tasks.chat_template is not None
    await packages.require("markupsafe", "jinja2")
    return ChatTemplate(_compile(tasks.chat_template), tasks.template_tokens, tokenizer)


@lru_cache(maxsize=4)
def _compile(source: str) -> "Template":
    from jinja2 import TemplateError, nodes
    from jinja2.ext import Extension, loopcontrols
    from jinja2.parser import Parser

    from inkhorn.tasks.chat.sandbox import LimitedSandbox

    if len(source) > _MAX_TEMPLATE_CHARACTERS:
        raise ModelError(
            f"The model's chat template has {len(source):,} characters; "
            f"the limit is {_MAX_TEMPLATE_CHARACTERS:,}."
        )

    class GenerationTag(Extension):
        """`{% generation %}` marks the assistant's words for training, and changes no text."""

        tags = {"generation"}  # noqa: RUF012

        def parse(self, parser: Parser) -> list[nodes.Node]:
            next(parser.stream)
            return parser.parse_statements(("name:endgeneration",), drop_needle=True)

    environment = LimitedSandbox(
        trim_blocks=True, lstrip_blocks=True, extensions=[GenerationTag, loopcontrols]
    )
    environment.filters["tojson"] = _to_json
    environment.globals.update(raise_exception=_refuse, strftime_now=_format_now)
    try:
        return environment.limited_template(source)
    except (TemplateError, SyntaxError, RecursionError, ValueError) as error:
        raise ModelError(f"The model's chat template cannot be read: {error}") from error


def _to_json(value: object, ensure_ascii: bool = False, **layout: Any) -> str:
    """Jinja's own filter escapes HTML and sorts keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **layout)


def _format_now(pattern: str) -> str:
    return datetime.now().strftime(pattern)


def _refuse(reason: str) -> NoReturn:
    raise OptionError(f"The model's chat template refuses this conversation: {reason}")
