"""Small PDFs, spelled out by hand. They have no table of offsets, which readers rebuild."""

FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "S": "Times-Roman", "M": "Symbol"}
PICTURE = "q 500 0 0 700 40 40 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID c0> EI Q "


def lines(x, y, *texts, font="F", size=10):
    shown = (
        f"BT /{font} {size} Tf {x} {y - 1.2 * size * n} Td ({text}) Tj ET " for n, text in enumerate(texts)
    )
    return "".join(shown)


def pdf_file(*pages, form="", page_entries="", catalog_entries=""):
    """Each page is its instructions. `/X Do` draws the form, which all pages share."""
    fonts = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in FONTS.items())

    def stream(content, entries=""):
        return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"

    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog_entries}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        stream(form, f"/Type/XObject/Subtype/Form/BBox[0 0 595 842]/Resources<</Font<<{fonts}>>>>"),
    ]
    for content in pages:
        resources = f"/Resources<</Font<<{fonts}>>/XObject<</X 3 0 R>>>>"
        contents = f"/Contents {len(objects) + 2} 0 R{page_entries}"
        objects += f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{resources}{contents}>>", stream(content)
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode("latin-1")
