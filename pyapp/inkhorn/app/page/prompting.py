"""The Prompt tab."""

from inkhorn.app.page.request import Emit, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.app.page.tokens import describe_tokens


async def generate(emit: Emit, model: str, prompt: str, settings: dict[str, str]) -> dict[str, object]:
    options = options_for("prompt", settings)
    async with open_request(emit, model, "Prompt") as request:
        result = await request.model.generate(prompt, logprobs=True, on_token=request.stream, **options)
        request.note_ending(result)
        return {
            "text": result.text,
            "tokens": describe_tokens(request.model.tokenizer, result.token_ids, result.logprobs or []),
            "others": [sequence.text for sequence in result.sequences[1:]],
            "notes": request.notes,
        }
