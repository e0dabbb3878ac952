"""Templates as transformers renders them, in Jinja's sandbox, and with limits on time and memory."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextvars import ContextVar
from datetime import datetime
from functools import lru_cache, wraps
from time import process_time
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from inkhorn.errors import ModelError, OptionError

_MOST_CHARACTERS = 50_000
# Filters and methods whose result can be as large as the product of two arguments.
_MULTIPLYING = frozenset(
    ("batch", "center", "expandtabs", "format", "indent", "join", "ljust", "replace", "rjust", "round",
     "slice", "to_bytes", "tojson", "translate", "wordwrap", "zfill")
)  # fmt: skip
_MOST_PRODUCTS = 100_000_000
_MOST_POWER_BITS = 4096
_HUGE_FIELD_WIDTH = re.compile(r"[%:][^\s%:]{0,8}\d{6}")


class _Budget:
    """What one rendering may use. It grows with the conversation, and is far above what a template needs."""

    def __init__(self, messages: Sized) -> None:
        self._free_steps = 100 + 20 * len(messages)  # in a browser, a pause counts as work
        self._deadline = process_time() + 0.4 + 0.001 * len(messages)
        self._largest = 100_000 + 500 * len(messages) + 8 * _size(messages)
        self._written = self._products = 0

    def step(self) -> None:
        self._free_steps -= 1
        if self._free_steps < 0 and process_time() > self._deadline:
            raise SecurityError("it loops, or takes far too long.")

    def hold(self, value: object) -> object:
        self.step()
        _check_size(_size(value), self._largest)
        return value

    def write(self, value: object) -> object:
        self._written += _size(value)
        _check_size(self._written, self._largest)
        return value

    def multiply(self, operands: Iterable[object]) -> None:
        """Called beforehand, since one such operation can fill the memory."""
        self.step()
        sizes = sorted(abs(each) if isinstance(each, int) else _size(each) for each in (1, 1, *operands))
        self._products += sizes[-1] * sizes[-2]
        _check_size(self._products, _MOST_PRODUCTS)


_budget: ContextVar[_Budget] = ContextVar("budget")


@lru_cache(maxsize=4)
def compile_template(source: str) -> Template:
    if len(source) > _MOST_CHARACTERS:
        raise ModelError(
            f"The model's chat template has {len(source):,} characters; the limit is {_MOST_CHARACTERS:,}."
        )
    # Optimising would work constants out while compiling, without a budget.
    sandbox = _LimitedSandbox(
        trim_blocks=True, lstrip_blocks=True, optimized=False, extensions=[_GenerationTag, loopcontrols]
    )
    del sandbox.globals["lipsum"]
    sandbox.globals.update(raise_exception=_refuse, strftime_now=lambda form: datetime.now().strftime(form))
    filters = sandbox.filters
    filters.update(tojson=_to_json, _stepped=_stepped)
    filters.update(_held=lambda value: _budget.get().hold(value))
    filters.update(_written=lambda value: _budget.get().write(value))
    filters.update({name: _multiplying(filters[name]) for name in _MULTIPLYING & {*filters}})
    try:
        return sandbox.from_string(_Metering().visit(sandbox.parse(source)).set_environment(sandbox))
    except (TemplateError, SyntaxError, RecursionError, ValueError) as error:
        raise ModelError(f"The model's chat template cannot be read: {error}") from error


def render(template: Template, tokens: Mapping[str, str], messages: Sized, *, thinking: bool = False) -> str:
    budget = _budget.set(_Budget(messages))
    try:
        return template.render(
            messages=messages,
            tools=None,
            documents=None,
            add_generation_prompt=True,
            enable_thinking=thinking,
            **tokens,
        )
    except OptionError:
        raise
    except Exception as error:  # a template is a program, and can fail in any way
        raise ModelError(f"The model's chat template failed: {error}") from error
    finally:
        _budget.reset(budget)  # or the next template's constants would be metered once, as it is compiled


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's words for training, and changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _to_json(value: object, ensure_ascii: bool = False, **layout: Any) -> str:
    """Jinja's own filter escapes HTML and sorts keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **layout)


def _refuse(reason: str) -> NoReturn:
    raise OptionError(f"The model's chat template refuses this conversation: {reason}")


class _LimitedSandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "%"))

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        _budget.get().step()
        if getattr(function, "__name__", None) in _MULTIPLYING:
            owner = getattr(getattr(function, "__wrapped__", function), "__self__", None)
            function = _multiplying(function, owner)
        return super().call(context, function, *arguments, **keywords)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" and isinstance(left, int) and isinstance(right, int):
            _check_size(left.bit_length() * right, _MOST_POWER_BITS)
        elif operator == "*" and (isinstance(left, Sized) or isinstance(right, Sized)):
            _budget.get().multiply([left, right])
        elif operator == "%":
            _check_widths(left)
        return super().call_binop(context, operator, left, right)


class _Metering(NodeTransformer):
    """Passes each new value, each turn of a loop and all output through the budget."""

    def generic_visit(self, node: nodes.Node, *arguments: Any, **keywords: Any) -> nodes.Node:
        super().generic_visit(node)
        match node:
            case nodes.For():
                node.iter = _through("_stepped", node.iter)
            case nodes.Output():
                node.nodes = [_through("_written", child) for child in node.nodes]
            case nodes.CallBlock():
                node.call = node.call.node  # type: ignore[assignment]  # Jinja needs the bare call here
            case nodes.Tuple(ctx="store" | "param"):
                pass
            case nodes.Call() | nodes.Filter() | nodes.Concat() | nodes.Add() | nodes.Mul() | nodes.Mod():
                return _through("_held", node)
            case nodes.List() | nodes.Tuple() | nodes.Dict():
                return _through("_held", node)
        return node


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _stepped(items: Iterable[object]) -> Iterator[object]:
    for item in items:
        _budget.get().step()
        yield item


def _multiplying(function: Callable[..., object], owner: object = None) -> Callable[..., object]:
    @wraps(function)
    def checked(*arguments: object, **keywords: object) -> object:
        listed = [list(each) if isinstance(each, Iterator) else each for each in arguments]
        if function.__name__.endswith("format"):
            _check_widths(owner or listed[0])
        else:
            _budget.get().multiply([owner, *listed, *keywords.values()])
        return function(*listed, **keywords)

    return checked


def _check_widths(pattern: object) -> None:
    if isinstance(pattern, str) and _HUGE_FIELD_WIDTH.search(pattern):
        raise SecurityError("it formats a value with a huge width.")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise SecurityError("it makes a value far larger than the conversation.")


def _size(value: object) -> int:
    """Roughly the length of its text. A part that is held twice counts twice, as it would be written."""
    if isinstance(value, str | bytes | range):
        return len(value)
    if isinstance(value, dict | list | tuple):
        parts = value.items() if isinstance(value, Mapping) else value
        return len(value) + sum(map(_size, parts))
    return value.bit_length() if isinstance(value, int) else 1
