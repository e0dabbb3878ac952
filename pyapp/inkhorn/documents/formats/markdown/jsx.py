"""Where the JavaScript in MDX ends: an import or export, an expression in braces, or a component's tag."""

import re

from inkhorn.errors import DocumentError

# A string ends on its line, and none starts after a letter: that is the apostrophe of a text in JSX.
_SCRIPT = re.compile(
    r"""(?<![\w\\])(?:"(?:[^"\\\n]|\\.){0,5000}+"|'(?:[^'\\\n]|\\.){0,5000}+')|`(?:[^`\\]++|\\.)*+`"""
    r"|/\*.*?(?:\*/|\Z)|(?<![:\w\\])//[^\n]*+|\\.|(?P<open>\{)|(?P<close>\})|(?P<gap>\n[ \t]*+(?=\n))",
    re.DOTALL,
)
_NAME = r"[^\W\d][\w$.:-]*+"
TAG_START = re.compile(rf"<(?P<slash>/?)(?:(?P<name>{_NAME})(?=[\s/>{{])|(?=>))")
_IN_TAG = re.compile(rf"""(?:\s++|{_NAME}|=|"[^"]*+"|'[^']*+')*+(?:(?P<end>/?\s*+>)|(?=\{{))""")
_VERBATIM = ("code", "pre", "kbd", "samp", "script", "style", "math", "svg", "CodeBlock", "InlineCode")


def expression_end(text: str, start: int) -> int:
    depth = 0
    for found in _SCRIPT.finditer(text, start):
        depth += bool(found["open"]) - bool(found["close"])
        if not depth:
            return found.end()
    shown = ascii(text[start : start + 40].partition("\n")[0])
    raise DocumentError(
        f"The MDX has a brace that nothing closes, at {shown}. Close it, or write it as \\{{."
    )


def module_end(text: str, start: int) -> int:
    """At the first empty line that is in no brace, bracket, comment or string."""
    depth, position = 0, start
    for found in _SCRIPT.finditer(text, start):
        code = text[position : found.start()]
        depth += bool(found["open"]) - bool(found["close"])
        depth += sum(map(code.count, "([")) - sum(map(code.count, ")]"))
        position = found.end()
        if found["gap"] and depth <= 0:
            return found.start()
    if depth + sum(map(text[position:].count, "([")) > sum(map(text[position:].count, ")]")):
        shown = ascii(text[start : start + 40].partition("\n")[0])
        raise DocumentError(f"The MDX has a bracket that nothing closes, after {shown}. Close it.")
    return len(text.rstrip())


def tag_end(text: str, start: int) -> int | None:
    """None if no tag starts here. An element whose content is no prose ends with its end tag."""
    if not (opening := TAG_START.match(text, start)):
        return None
    position = opening.end()
    while found := _IN_TAG.match(text, position):
        if found["end"]:
            is_kept = opening["name"] in _VERBATIM or re.search(
                "translate=[\"']no", text[start : found.end()]
            )
            if is_kept and not opening["slash"] and not found["end"].startswith("/"):
                return _element_end(text, opening["name"], found.end())
            return found.end()
        position = expression_end(text, found.end())
    return None


def _element_end(text: str, name: str, start: int) -> int:
    depth = 1
    for found in re.compile(rf"<(/?){re.escape(name)}(?:\s[^<>]*+)?(?<!/)>").finditer(text, start):
        depth += -1 if found[1] else 1
        if not depth:
            return found.end()
    raise DocumentError(f"The MDX has a <{name[:40]}> that nothing closes. Add its end tag.")
