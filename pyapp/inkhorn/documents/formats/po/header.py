"""A catalogue's header: its language, its plural forms and its encoding."""

import gettext
import re
from collections import Counter
from typing import NamedTuple

from weblate_language_data.aliases import ALIASES
from weblate_language_data.languages import LANGUAGES

from inkhorn.errors import DocumentError

_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]{1,1000})")


class PluralForms(NamedTuple):
    declaration: str
    total: int
    singular: int  # the form for one
    is_only_singular: bool  # unlike the Russian form for 1, 21, 31 and so on


def header_field(header: str, name: str) -> str:
    found = re.search(rf"^{name}:(.*)", header, re.MULTILINE | re.IGNORECASE)
    return found[1].strip() if found else ""


def with_field(header: str, name: str, value: str) -> str:
    if header_field(header, name) == value:
        return header
    line = f"{name}: {value}"
    changed, count = re.subn(
        rf"^{name}:.*", lambda _: line, header, count=1, flags=re.MULTILINE | re.IGNORECASE
    )
    return changed if count else header + "\n" * (header[-1:] not in "\n") + line + "\n"


def with_utf8(header: str) -> str:
    if re.search(r"charset=utf-8\b", header_field(header, "Content-Type"), re.IGNORECASE):
        return header
    return with_field(header, "Content-Type", "text/plain; charset=UTF-8")


def declared_language(header: str) -> str:
    """Empty for a template, which has none or a placeholder."""
    code = header_field(header, "Language")
    return code if re.fullmatch(r"[a-z]{2,3}(?:[-_@.]\S*)?", code, re.IGNORECASE) and code != "LL" else ""


def is_same_language(first: str, second: str) -> bool:
    return _base(first) == _base(second)


def read_plural_forms(declaration: str) -> PluralForms | None:
    if not (found := _FORMS.search(declaration)):
        return None
    try:
        forms = list(map(gettext.c2py(found[2]), range(200)))
    except (ValueError, ZeroDivisionError):
        return None
    return PluralForms(declaration, int(found[1]), forms[1], Counter(forms)[forms[1]] <= 2)


def plural_forms_of(language: str) -> PluralForms | None:
    known = {code.lower(): (total, formula) for code, _, total, formula in LANGUAGES}
    code = language.lower().replace("-", "_")
    for name in (code, ALIASES.get(code, ""), _base(code), ALIASES.get(_base(code), "")):
        if name.lower() in known:
            return read_plural_forms("nplurals={}; plural=({});".format(*known[name.lower()]))
    return None


def unknown_plurals(language: str) -> DocumentError:
    return DocumentError(
        f"The plural forms of {language} are not known. Put Language and Plural-Forms in the file's header."
    )


def _base(code: str) -> str:
    first = re.split(r"[-_@.]", code.lower())[0]
    return ALIASES.get(first, first).partition("_")[0]
