"""The YAML or TOML at the top of a Markdown file."""

import re
from collections.abc import Iterator

_FENCED = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n((?:.*+\n)*?)(?:\1|\.\.\.)[ \t]*+$", re.MULTILINE)
_FIELD = re.compile(r"\s*+(?:- )?[\"']?(?P<key>[\w.$@:-]+?(?: \w+)?)[\"']? ?(?::(?:\s|$)|=)(?P<value>.*)")
_MORE = re.compile(r"\s|- |[\[\]}]")
_PROSE_KEY = re.compile(
    r"title|description|summary|excerpt|abstract|caption|label|heading|tagline", re.IGNORECASE
)
_THREE_WORDS = re.compile(r"[^\W\d_],? [^\W\d_]++,? [^\W\d_]")


def front_matter(text: str) -> str:
    """With its fences. Empty if there is none, as when two rules enclose prose."""
    if not (found := _FENCED.match(text)):
        return ""
    lines = [line[:200] for line in found[2].split("\n") if line.strip() and not line.startswith("#")]
    if not lines or not (_FIELD.match(lines[0]) or (found[1] == "+++" and lines[0].startswith("["))):
        return ""
    # Prose may open with "Note:", but does not go on as data.
    is_data = lines[0][0].islower() or all(_FIELD.match(line) or _MORE.match(line) for line in lines)
    return found[0] if is_data else ""


def opens_with_front_matter(text: str) -> bool:
    """Unlike YAML of several documents, in which more fields follow, or MDX, in which code does."""
    start = re.sub(r"\r\n?", "\n", text[:20_000])
    head = front_matter(start)
    body = start[len(head) :].strip()[:200]
    if not (head and body) or body.startswith(("import ", "export ")):
        return False
    return not (body[0].islower() and _FIELD.match(body))


def prose_fields(head: str) -> Iterator[tuple[int, str]]:
    """The line and the key of each field whose value people read."""
    key, key_line, named_line = "", 0, 0
    for number, line in enumerate(head.split("\n"), 1):
        value = line[:400]
        if field := _FIELD.match(value):
            key, key_line, value = field["key"], number, field["value"]
        has_prose = _THREE_WORDS.search(value) or (_PROSE_KEY.search(key) and re.search(r"[^\W\d_]", value))
        if has_prose and key_line > named_line and not line.startswith("#"):
            named_line = key_line
            yield key_line, key
