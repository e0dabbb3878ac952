"""The Summarise tab."""

from inkhorn.app.page.files import offering_encodings
from inkhorn.app.page.request import Emit, open_request
from inkhorn.app.page.settings import options_for
from inkhorn.tasks.reading import summary as task


async def summarize(
    emit: Emit,
    model: str,
    settings: dict[str, str],
    text: str = "",
    name: str = "",
    data: bytes | None = None,
    encoding: str | None = None,
) -> dict[str, object]:
    options = options_for("summarize", settings)
    async with open_request(emit, model, "Summary") as request:
        with offering_encodings():
            summary = await task.summarize(
                request.model,
                text if data is None else data,
                name=name,
                encoding=encoding,
                on_progress=request.pace.advance,
                on_token=request.stream,
                on_warning=request.warn,
                **options,
            )
    return {"summary": summary, "notes": request.notes}
