"""A small file of each text format, and a book."""

import io
import zipfile

MARKDOWN = """\
---
title: Keep this
---
# Quick *start* {#start}

Run `make all` and read [the short guide](https://example.org/a_b "Its title") or the [manual],
which is **much longer**.[^1] Tom &amp; Anna wrote <kbd>Ctrl C</kbd> on <https://example.org>.\\
Another line with ![a logo](logo.png) inside.

> - [x] A quoted task that
>   runs over a line.

| Left side | Right \\| side |
|---|---|
| same | same |

    indented code stays

<div>Raw blocks stay</div>

[^1]: A small note.

[manual]: https://example.org/manual
"""
SRT = """\
1
00:00:01,000 --> 00:00:02,000 X1:1 X2:2
{\\an8}<i>When the rain stopped</i>

2
00:00:02,100 --> 00:00:04,000
<i>we walked
back home.</i>

3
00:00:05,000 --> 00:00:06,000
- Are you <b>cold</b> now?
- Not really.

4
00:00:07,000 --> 00:00:08,000

5
00:00:09,000 --> 00:00:10,000
42
"""
VTT = """\
WEBVTT - the title
Language: en

STYLE
::cue { color: red }

first cue
00:01.000 --> 00:02.000 align:start
<v Anna Lee>Salt &amp; pepper <00:01.500>please.

NOTE do not
translate this

00:03.000 --> 00:04.000
Thank you.
"""
TEXT = "Notes\n=====\n\n  First things come\n  first. Then rest.  \n\n* one item\n* 42\n"
HTML = """\
<!DOCTYPE html>
<html lang=en><meta charset=utf-8><title>Tea &amp; cake</title>
<p>Read <a href=a.html title='Short guide'>the <b>short</b>
  guide</a> and run <code>make all</code>.<br>Then rest.
<ul><li>Red <i>item<li>Big</i> <img src=a.png alt=items></ul>
<script>if (a < b) write("<p>Good morning</p>")</script>
"""
CSV = 'id,Note\r\nA-1,"Late, as ""ever"""\r\n\r\nA-2,"Two lines.\nOne cell."\r\n'
MDX = """\
import { Tabs } from "./tabs"

# Sales in {year}

<Tabs items={[1, 2]}>
    They <B>rose</B> again.
</Tabs>
"""
SAMPLES = {"a.md": MARKDOWN, "a.srt": SRT, "a.vtt": VTT, "a.txt": TEXT}
SAMPLES |= {"a.html": HTML, "a.csv": CSV, "a.mdx": MDX}


def xhtml(body):
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE html>\n'
        f'<html xmlns="http://www.w3.org/1999/xhtml" xml:lang="en">'
        f"<head><title/></head><body>{body}</body></html>"
    )


def epub_file(*bodies, extra=()):
    """Its manifest has the chapters in the wrong order. An entry of `extra` that is None is left out."""
    numbers = range(len(bodies))
    pages = "".join(
        f'<item id="c{n}" href="text/part%20{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in reversed(numbers)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    entries = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
        "book/a.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>'
        "<dc:title>The door</dc:title><dc:creator>Bill Brown</dc:creator><dc:language>en-GB</dc:language>"
        f'</metadata><manifest>{pages}<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
        '<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>'
        f"</manifest><spine>{spine}</spine></package>",
        "book/toc.ncx": '<!DOCTYPE ncx PUBLIC "-//NISO//DTD ncx 2005-1//EN" "ncx.dtd"><ncx xml:lang="en">'
        "<docAuthor><text>Bill Brown</text></docAuthor><navLabel><text>First part</text></navLabel></ncx>",
        "book/nav.xhtml": xhtml('<nav><ol><li><a href="text/part%200.xhtml">First part</a></li></ol></nav>'),
        **{f"book/text/part {n}.xhtml": xhtml(bodies[n]) for n in numbers},
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in (entries | dict(extra)).items():
            if content is not None:
                archive.writestr(
                    name, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
                )
    return output.getvalue()
