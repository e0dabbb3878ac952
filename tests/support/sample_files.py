"""A small file of each text format."""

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
SAMPLES = {"a.md": MARKDOWN, "a.srt": SRT, "a.vtt": VTT, "a.txt": TEXT}
