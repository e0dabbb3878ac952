"""The Chat tab. The page holds the messages; all that stays here is their cache."""

from inkhorn.app.page.request import Emit, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.tasks.chat.chat import Chat


async def reply(
    emit: Emit, model: str, messages: list[dict[str, str]], again: bool, settings: dict[str, str]
) -> dict[str, object]:
    if again and not settings.get("strategy") and not settings.get("force_words"):
        # Greedy search would give the same answer again.
        settings = settings | {"strategy": "sampling"}
    options = options_for("chat", settings)
    async with open_request(emit, model, "Chat reply") as request:
        chat = request.kept("chat", Chat)
        chat.messages = messages
        result = await chat.send(
            on_token=request.stream, on_prefill=request.pace.advance, on_warning=request.warn, **options
        )
        request.note_ending(result)
    return {"cut": result.finish_reason == "length", "notes": request.notes}
