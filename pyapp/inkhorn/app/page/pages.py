"""A PDF and its translation, as pictures of their pages."""

from contextlib import closing

import numpy as np

from inkhorn.app.page.request import Emit
from inkhorn.documents.formats.table import PDF_PACKAGES
from inkhorn.runtime.host import packages


async def draw(emit: Emit, data: bytes, number: int, pixels: int) -> dict[str, object]:
    """Page `number` or else the last, with `pixels` along its longer side, as a canvas takes it."""
    await packages.require(*PDF_PACKAGES)
    from inkhorn.documents.formats.pdf.pages import open_pdf, render

    with open_pdf(data) as pdf, closing(pdf[min(number, len(pdf)) - 1]) as page:
        colors = render(page, pixels, as_shown=True)  # [rows, columns, 3]
        opaque = np.pad(colors, ((0, 0), (0, 0), (0, 1)), constant_values=255)
        return {"count": len(pdf), "width": colors.shape[1], "rgba": opaque.tobytes()}
