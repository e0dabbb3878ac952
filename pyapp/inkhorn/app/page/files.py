"""Files that the person opens."""

from inkhorn.app.page.request import Emit
from inkhorn.documents.limits import MAX_FILE_BYTES, check_limit


async def admit(emit: Emit, name: str, size: float) -> None:
    """Refuse a file that is too large before the page reads it into memory."""
    check_limit(int(size), MAX_FILE_BYTES, name, "bytes")
