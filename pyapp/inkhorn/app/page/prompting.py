"""The Prompt tab."""

import json
from typing import Any

from inkhorn.app.page.labels import LABELS
from inkhorn.app.page.request import Emit, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.app.page.tokens import describe_tokens
from inkhorn.decoding.results import Result
from inkhorn.errors import OptionError
from inkhorn.tasks.chat.chat import Chat


async def generate(
    emit: Emit,
    model: str,
    prompt: str,
    settings: dict[str, str],
    as_chat: bool = False,
    constraint: tuple[str, str] | None = None,
) -> dict[str, object]:
    """With `as_chat`, the prompt is the one message of a conversation.

    `constraint` is the name of a grammar option, and what was typed for it.
    """
    options = options_for("prompt", settings) | (_read_constraint(*constraint) if constraint else {})
    options["logprobs"] = True
    async with open_request(emit, model, "Prompt") as request:
        if as_chat:
            result = await Chat(request.model).send(prompt, on_token=request.stream, **options)
        else:
            result = await request.model.generate(prompt, on_token=request.stream, **options)
        request.note_ending(result)
        lacks_template = not as_chat and request.model.manifest.tasks.chat_template is not None
        return {
            "text": result.text,
            "tokens": describe_tokens(request.model.tokenizer, result.token_ids, result.logprobs or []),
            "others": [sequence.text for sequence in result.sequences[1:]],
            "cut": result.finish_reason == "length",
            "silence": "" if constraint or result.text.strip() else _explain_silence(result, lacks_template),
            "notes": request.notes,
        }


def _read_constraint(option: str, typed: str) -> dict[str, Any]:
    if not typed.strip():
        raise OptionError("The field under the prompt is empty. Fill it in, or set Answer to “Any text”.")
    if option == "choices":
        return {option: [line.strip() for line in typed.splitlines() if line.strip()]}
    if option == "regex":
        return {option: typed.strip("\r\n")}
    try:
        schema = json.loads(typed)
    except (ValueError, RecursionError) as error:
        raise OptionError(f"The JSON schema is not valid JSON. {error}.") from None
    if not isinstance(schema, dict | bool):
        raise OptionError('The JSON schema must be an object, such as {"type": "string"}.')
    return {"json_schema": schema}


def _explain_silence(result: Result, lacks_template: bool) -> str:
    if result.finish_reason == "length":
        return "The model wrote only blank space."
    if result.finish_reason == "stop":
        return f"The answer began with one of the texts under “{LABELS['stop_strings']}” in Settings."
    if lacks_template:
        return (
            "The model took your text as complete, and added nothing. "
            "It follows instructions when they come as a chat message."
        )
    return (
        "The model ended without writing any text. Write the first words of the answer for it to continue, "
        f"or set “{LABELS['min_new_tokens']}” in Settings."
    )
