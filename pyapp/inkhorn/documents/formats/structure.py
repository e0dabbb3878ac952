"""Tell data, markup and code from prose, for a text whose name says nothing.

A refusal of prose is as much a fault as a translation of code, so each sign is one that prose does not have:
a pasted "Subject:" line, a chat's "Anna:" and a comma before a space are all prose.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence

_SAMPLE = 30_000  # characters
_LONGEST_LINE = 400  # for patterns that search a line more than once

_LEAD = r"\s*+(?:(?://|#(?!!|include|ifn?def|define|pragma))[^\n]*+\s*+|/\*(?s:.*?)\*/\s*+)*+"  # comments
_HEADERS = r"(?:[\w-]++:[^\n]*+\n|[ \t][^\n]*+\n|From [^\n]*+\n)*?"
_OPENINGS = {
    "XML": r"<\?xml|<!DOCTYPE (?!(?i:html))|<\w[\w:-]*+\s[^<>]*?xmlns",
    "HTML": r"(?i:<!DOCTYPE html|<(?:html|head|body|script|style|meta|link)(?:>|\s++[\w-]++=))",
    "a mail message": _HEADERS
    + r"(?i:MIME-Version: *1|Content-Type: *\w+/|Content-Transfer-Encoding:|Received: (?:from|by) \S+[.:]\w"
    r"|(?:Message-ID|Return-Path): *<|Date: [^\n]*\d\d:\d\d [+-]\d{4})",
    "a calendar or an address card": r"(?i:BEGIN:V(?:CALENDAR|CARD|EVENT))",
    "a key or a certificate": r"-----BEGIN (?!PGP SIGNED)[A-Z ]+-----",
    "a patch": r"diff --git |From [0-9a-f]{40} |--- [^\n]++\n\+\+\+ ",
    "subtitles of another kind": r"\[Script Info\]|\{\d+\}\{\d+\}|\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+\n",
    "TeX": r"(?:%[^\n]*+\s++)*+"
    r"(?:\\(?:documentclass|usepackage|begin|chapter|section|input)\*?[\[{]|@\w+\{\S+,\n)",
    "a manual page": r"(?:[.']\\\"[^\n]*+\n)*+\.(?:TH|Dd) ",
    "a configuration file": r"(?:;[^\n]*+\s++)*+\[[^\n]++\s++(?:[#;][^\n]*+\s++)*+[\w.-]++ *=(?!=)",
    "source code": r"#! ?/|<\?php|(?i:@echo off)|#include *[<\"]|#(?:ifn?def|define|pragma) \w"
    r"|[\"']use strict|from [\w.]+ import [\w(*]|package (?:main\n|[\w.:]+;)"
    r"|import (?:[^\n]{1,200} from )?[\"']|export (?:const|default|function) [\w{(]+ ?[=({]"
    r"|(?:using|use) [\w.:]+;"
    r"|FROM \S+[:/]\S+(?: (?i:as) \S+)?\n",
    "Python": rf"(?>[ru]?(\"\"\"|\'\'\')(?s:.*?)\1{_LEAD})?"
    r"(?:from [\w.]+ import [\w(*]|(?:import [\w.]++(?:, [\w.]++)*+(?: as \w++)?\n\s*+){2}|__\w+__ ="
    r"|(?:async )?def \w++\(|class [A-Z]\w*+(?:\([\w., =]*+\))?:\n\s++(?:\"\"\"|def |pass\n|\w++ ?[=:]))",
    # A statement's first words, and then a semicolon before any sentence has ended.
    "SQL": rf"(?:(?:--|\\[a-z])[^\n]*+{_LEAD})*+(?i:"
    r"(?:create|alter|drop) (?:or replace |unique |temp(?:orary)? )?(?:table|index|view|function|schema"
    r"|extension|type|database|trigger|sequence|operator) (?:if (?:not )?exists )?[^\s(;]++"
    r"(?:;|\s*+\((?:\n|\)|\w++ (?:int|text|varchar|serial))"
    r"|\s++(?:as\s++[(s]|add |alter |drop |rename |on \S++ ?\())"
    r"|(?-i:(?:CREATE|ALTER|DROP|GRANT|REVOKE) (?:[A-Z]{2,}+ ){1,4}[a-z\"@])"
    r"|insert into [^\s(]++\s*+(?:\(|values)|update \S++\s++set \w++ ?=|delete from \S++\s++where "
    r"|select\s++(?:distinct )?(?:[\w.*()]++(?: as \w++)?,?\s*+){1,40}?"
    r"(?<=\s)from \w[\w.]*+(?:;(?=\s*+(?:\Z|select|--))"
    r"|(?: \w{1,2})?\s++(?:where \S++ ?(?:[=<>]|like |in )|(?:left |inner )?join |(?:order|group) by ))"
    r")(?:(?<=;)|(?:'[^']*+'|(?![a-z]\.\s)[^;])*+;)",
    "a style sheet": r"@(?:import|charset) ?(?:url\(|[\"'])|(?:@media[^{}\n]*+\{\s*+)?"
    r"[.#:*@a-z][\w\s.#:,>*()\[\]=\"-]{0,300}+\{\s*+[a-z-][\w-]*+:[^{};\n]++(?:;|\}[^{}\s]++\{)",
}
_JSON_OBJECT = re.compile(rf"{_LEAD}(?:\[\s*+)*+\{{\s*+(?:\"[^\"\n]*+\"|'[^'\n]*+')\s*+:")
_JSON_ARRAY = re.compile(
    r"\s*+(?:\[\s*+)++(?:\"(?:[^\"\\\n]|\\.)*+\"\s*+[,\]]|(?:-?[\d.]++|true|false|null)\s*+,)"
)
_REST_DIRECTIVE = re.compile(r"^\.\. (?:[\w:-]+::|_[^\n:]+:)(?:\s|$)", re.MULTILINE)
_IMPORT = re.compile(r"^(?:import [^\n]{1,200} from [\"']|export const \w+ =)", re.MULTILINE)
_MARKDOWN_LINE = re.compile(r"#{1,6} \w|[A-Z][^;=]* [a-z]++[.!?]$")
_HTML_NAMES = re.findall(
    r"\w+",
    "a article b blockquote br button code dd div dl dt em figure footer form h1 h2 h3 h4 h5 h6 header hr i "
    "img input label li main nav ol option p pre section select small span strong table tbody td th "
    "thead tr ul",
)
# Prose may quote code in a fence, and code may hold prose in its comments.
_ASIDE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|(?:^|(?<=\s))/\*.*?(?:\*/|\Z)|\"\"\".*?\"\"\"", re.M | re.S)
_COMMENT = re.compile(r"\s*(?:#|//|;|-- |$)")
_CODE_LINE = re.compile(
    r"""\s*+(?:
      [\])}]++[;,]?$ | .*(?:[\w)\]:>]\ ?\{|=\ ?[\[({]|\w\()$                         # brackets
    | (?:(?:await|return|new)\ )?[\w.$:>-]++\((?!e?s\)).*\)[;,]?$                    # a call
    | (?:[\w<>\[\]*&]++\ ){0,3}[\w.$\[\]"'>-]++\ ?[-+*:|]?=\ ?.*(?:;|\w\(.*\))$      # an assignment
    | (?:(?:const|let|var|local|export|my)\ )?[a-z_$][\w.]*+\ ?:?=\ ?(?:["'\[{$]|\S++$)
    | (?:async\ )?(?:def|fn|func|function|sub)\ [\w.]++(?:\(|$) | class\ [A-Z]\w*+(?:\(.*\))?:$
    | (?:if|elif|while|for|with|except)\ .*[=(\[<>_].*(?::|;\ ?(?:then|do))$
    | (?<=\s)(?:return(?:\ \S++|\ .*[;)\]])?|pass|break;?|else:|try:|end)$ | (?:fi|esac|endif)$
    | import\ [\w.]++(?:\ as\ \w++)?;?$ | from\ [\w.]++\ import\  | require\ ["']
    | (?:echo|puts|print|printf)\ ["'$] | (?:export\ )?[A-Z_]{2,}+=\S | set\ -[a-z]
    | (?:sudo\ )?(?:cd|cp|mv|rm|ls|mkdir|chmod|curl|git|pip|npm|apt|make)\ (?:\S++\ )?[-/.~$"]
    | (?=.*(?:;|[;\w)]\}|\{)$)(?!.*\{\w++\}$).*(?:\w\((?!e?s\))|[$@][a-z]|\w_\w|::|=>|\{)
    | (?:declare|export|interface|typedef)\ .*[;{]$
    | (?:CREATE|DROP|ALTER|GRANT)\ [A-Z]{3,}\b
    | (?:FROM|WHERE|(?:ORDER|GROUP)\ BY)\ [a-z]\S*+(?:;|$|\ [=<>])
    | [a-z-]++:\ ?[^\s:;]++(?:\ [^\s:;]++){0,2};$ | [.\#]?[\w-]++\ ?\{.*:.*;\ ?\}$   # CSS
    | (?:SELECT\ .*\ FROM|INSERT\ INTO|CREATE\ TABLE|UPDATE\ \w++\ SET|DELETE\ FROM|ALTER\ TABLE)\b
    | "[^"]++"\ ?[:=]\ ?["\[{\d]
    )""",
    re.VERBOSE,
)
_SETTING = re.compile(
    r"(?:export )?(?:[a-z][\w.-]*+ *=|\w++[._-][\w.-]++ *=|[A-Za-z]\w++=)(?!=)|\[[^\]]++\]$"
)
_YAML_KEY = re.compile(r"(\s*+(?:- )?)([a-z_][\w./-]*+|[A-Z]+_\w++|\"[^\"]++\"):(?:\s|$)")
_FIELD_NAME = re.compile(r"[A-Za-z_][\w.-]*+(?: [\w()%]++){0,2}")
_CELL_VALUE = re.compile(
    r' *+(?:[-+$€£]?\d[\w.:/%-]*+(?<!\.)|[^\s@]++@\S++|"[^"]*+(?<![.!?,])"|true|false) *+'
)
_YAML_OTHER = re.compile(r"\s|- |---$|\.\.\.$")


def kind_of_text(text: str) -> str | None:
    """What the text is, as a format's name or in words for a message. None for prose."""
    sample = re.sub(r"\r\n?", "\n", text[:_SAMPLE])
    if is_json(text):
        return "JSON"
    if _is_mdx(sample):
        return "MDX"
    for kind, opening in _OPENINGS.items():
        if re.match(rf"{_LEAD}(?:<!--.*?-->\s*+)?(?:{opening})", sample):
            return kind
    if _is_markup(text.strip()):
        return "HTML" if _is_html(sample) else "XML"
    if separator := _table_separator(sample):
        return "TSV" if separator == "\t" else "CSV"
    sample = _ASIDE.sub("", sample)
    if _REST_DIRECTIVE.search(sample):
        return "reStructuredText"
    if _IMPORT.search(sample):
        return "source code"
    lines = [line[:_LONGEST_LINE].rstrip() for line in sample.split("\n") if not _COMMENT.match(line)]
    if _is_yaml(lines):
        return "YAML"
    if (
        sum(_SETTING.match(line) is not None and "=" in line for line in lines) >= 2
        and _share(_SETTING, lines) > 0.7
    ):
        return "a configuration file"
    return "source code" if _share(_CODE_LINE, lines) > (0.5 if len(lines) < 4 else 0.4) else None


def is_json(text: str) -> bool:
    return bool(_JSON_OBJECT.match(text) or (_JSON_ARRAY.match(text) and text.rstrip().endswith("]")))


def _share(pattern: re.Pattern[str], lines: Sequence[str]) -> float:
    return sum(pattern.match(line) is not None for line in lines) / max(1, len(lines))


def _is_markup(text: str) -> bool:
    """A sentence or two in tags is prose, whose tags are kept."""
    if not (text.startswith("<") and text.endswith(">")) or "\n```" in text:
        return False
    return len(re.findall(r"</(?![biu]>)|/>", text[:_SAMPLE])) >= 3


def _is_html(sample: str) -> bool:
    names = [name.lower() for name in re.findall(r"<([A-Za-z][\w:-]*+)", sample)]
    return sum(name in _HTML_NAMES for name in names) > 0.6 * len(names)


def _is_mdx(sample: str) -> bool:
    """An import or an export, among paragraphs that are Markdown and not code."""
    paragraphs = re.split(r"\n\s*\n", _ASIDE.sub("", sample))
    others = [each for each in paragraphs if not _IMPORT.search(each)]
    if len(others) == len(paragraphs) or sample.startswith("#!"):
        return False
    lines = [line[:_LONGEST_LINE].rstrip() for each in others for line in each.split("\n") if line.strip()]
    has_markdown = sample.startswith("---\n") or any(map(_MARKDOWN_LINE.match, lines))
    return has_markdown and _share(_CODE_LINE, lines) < 0.4


def _is_yaml(lines: Sequence[str]) -> bool:
    keys = [found for line in lines if (found := _YAML_KEY.match(line))]
    outer = [found[2] for found in keys if not found[1]]
    # A chat's speakers come again. A mapping's keys do only in its next document.
    repeats = max(Counter(outer).values(), default=0) > 1 + lines.count("---")
    others = sum(not (_YAML_KEY.match(line) or _YAML_OTHER.match(line)) for line in lines)
    return len(keys) >= max(2, len(lines) / 4) and not repeats and others <= len(lines) // 20


def _table_separator(sample: str) -> str | None:
    if declared := re.match(r'"?sep=([,;\t|])"?\n', sample):
        return declared[1]
    lines = [line for line in sample.split("\n") if line.strip()]
    return next((each for each in "\t;|," if each in sample and _has_columns(lines, each)), None)


def _has_columns(lines: Sequence[str], separator: str) -> bool:
    try:
        rows = list(csv.reader(lines, delimiter=separator))
    except csv.Error:
        return False
    [(width, count)] = Counter(map(len, rows)).most_common(1) or [(0, 0)]
    if separator != "\t" and _has_field_names(rows):
        return True
    # A title may stand above the table, and a total or a note below it.
    if width < 2 or count < 2 or len(rows) - count > max(count // 2 if count < 6 else 3, len(rows) // 5):
        return False
    rows = [row for row in rows if len(row) == width]
    if separator == "|" and not rows[-1][0].strip():
        return False  # drawn with bars, for people to read
    if separator == "\t":
        # Tabs also indent, and follow a bullet, a number, a time or a speaker.
        return (
            sum(re.fullmatch(r"\W*|\(?[\w.]{1,6}[.)]|\|.*|.*:[\d\]]*", row[0]) is None for row in rows)
            > count / 2
        )
    # In prose a separator has a space or a closing quotation mark after it, or stands within a number.
    tight = re.compile(rf"[{separator}](?![\"”’'](?:\s|$)|--|—)(?:[^\s\d]|(?<!\d.)\d)(?<![\u2e80-\uffff])")
    if sum(tight.search(line) is not None for line in lines) >= 0.8 * count:
        return True
    has_header = all(re.fullmatch(r" ?[^\W\d]\w*(?: \w+)?", cell) for cell in rows[0])
    return (
        has_header
        and count > 2
        and any(all(map(_CELL_VALUE.fullmatch, column)) for column in zip(*rows[1:], strict=True))
    )


def _has_field_names(rows: Sequence[Sequence[str]]) -> bool:
    """Three names with no space after the separator are a header, even where rows lack their last cells."""
    if len(rows) < 3 or len(rows[0]) < 3 or not all(map(_FIELD_NAME.fullmatch, rows[0])):
        return False
    return sum(1 < len(row) <= len(rows[0]) for row in rows) >= 0.8 * len(rows)
