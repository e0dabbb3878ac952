"""The language that a translated file declares."""

import locale
import re
from typing import Literal, NamedTuple

from inkhorn.documents.formats.xml.tags import edited, prefix_for
from inkhorn.documents.formats.xml.tree import read_tree

_DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
_ASIAN = ("ja", "ko", "yue", "zh")
_COMPLEX = "ar bn dv fa gu he hi km kn lo ml mr my ne pa ps sd si ta te th ug ur yi"
NO_LANGUAGE = ("zxx", "x-none", "none")  # as code is marked, so that it is not checked for spelling


class Locale(NamedTuple):
    language: str
    country: str

    @classmethod
    def of(cls, code: str) -> "Locale":
        """Spelling is checked by country, so a bare language gets its usual one."""
        language, *rest = re.findall("[a-z0-9]+", code.lower()) or ["und"]
        usual = "tw" if "hant" in rest else locale.normalize(language).partition("_")[2][:2].lower()
        country = next((each for each in rest if len(each) == 2), usual)
        return cls(language, "" if country in ("aa", "xx") else country.upper())

    @property
    def tag(self) -> str:
        return "-".join(filter(None, self))

    @property
    def script(self) -> Literal["western", "asian", "complex"]:
        """Office programs keep one language for each of these kinds of writing."""
        if self.language in _ASIAN:
            return "asian"
        return "complex" if self.language in _COMPLEX.split() else "western"


def with_dc_language(name: str, xml: bytes, language: str) -> bytes:
    """A file of properties, which says that the document is in `language`."""
    root = read_tree(name, xml)
    properties, prefix = root.find("meta") or root, prefix_for(root.tag(xml), _DUBLIN_CORE)
    declaration = "" if prefix else f' xmlns:dc="{_DUBLIN_CORE}"'
    tag = f"{prefix or 'dc:'}language"
    markup = f"<{tag}{declaration}>{re.sub('[^A-Za-z0-9]', '-', language)}</{tag}>"
    old = properties.find("language")
    return edited(xml, [old.replace(xml, markup) if old else properties.insert(xml, markup)])
