"""PowerPoint files: each slide in the order shown, with its charts, SmartArt, notes and comments."""

from functools import cache

from inkhorn.documents.document import Document
from inkhorn.documents.formats.office import drawing
from inkhorn.documents.formats.office.document import SEPARATOR, OfficeDocument, with_drawing_language
from inkhorn.documents.formats.office.drawing import ALT_TEXT, DRAWING, DrawingReader, ooxml_prefixes
from inkhorn.documents.formats.office.fitting import Template, fit_slide
from inkhorn.documents.formats.office.package import Package, open_archive
from inkhorn.documents.formats.xml.dialect import Dialect, roles
from inkhorn.documents.formats.xml.document import Translations
from inkhorn.documents.formats.xml.language import Locale
from inkhorn.documents.formats.xml.parser import check_size
from inkhorn.documents.formats.xml.reader import Element
from inkhorn.documents.formats.xml.tree import Node, read_tree

_SLIDES = DRAWING | Dialect(
    ooxml_prefixes(p="presentationml/main"),
    roles({"mixed": "p:text", "skipped": "p:spPr p:style p:timing p:txStyles p:notesStyle"}),
    prose_attributes={"p:cNvPr": ALT_TEXT},
)
_TEMPLATES = ("p:sldLayout", "p:sldMaster", "p:notesMaster", "p:handoutMaster")
_ON_EVERY_SLIDE = ("ftr", "hdr", "dt", "sldNum")
_OMITTED = {"p:oleObj": drawing.EMBEDDED, "p:control": "the text of a form control is not read"}


class _SlideReader(DrawingReader):
    _placeholder: dict[str, str] | None = None  # of the shape that is being read

    def opened(self, element: Element) -> None:
        super().opened(element)
        if element.name == "p:sp":
            self._placeholder = None
        elif element.name == "p:ph":
            self._placeholder = element.attributes
        elif element.name in _OMITTED:
            self.omit(_OMITTED[element.name])
        elif element.name == "p:txBody":
            own, in_template = self._placeholder or {}, self.path[1].name in _TEMPLATES
            element.is_aside |= in_template or own.get("type") in _ON_EVERY_SLIDE
            is_written = own.get("hasCustomPrompt") in ("1", "true") or own.get("type") in ("ftr", "hdr")
            if in_template and self._placeholder is not None and not is_written:
                element.role = "skipped"  # "Click to edit", which no slide shows


class _PowerPoint(OfficeDocument):
    separator = SEPARATOR

    def __init__(self, package: Package) -> None:
        self._package, archive = package, package.archive
        self._main = package.main_part("ppt/presentation.xml", "a PowerPoint presentation")
        self._files = archive.read_xml(self._main)
        check_size(self._files, archive.size)
        self._presentation = read_tree(self._main, self._files[self._main])
        self._slides = [
            package.follow(self._main, slide.attributes, f"slide {number}").part
            for number, slide in enumerate(self._presentation.find("sldIdLst").children, 1)
        ]
        places = self._find_parts()
        self._files |= archive.read_xml(*places)
        check_size(self._files, archive.size)
        reader, parts = _SlideReader(_SLIDES), {}
        for name, reader.place in places.items():
            parts[name] = reader.read(name, self._files[name])
        super().__init__(archive, parts, reader.places)

    def _find_parts(self) -> dict[str, str]:
        """The place of each."""
        package = self._package
        masters = package.linked(self._main, "slideMaster")
        roots = [(slide, f"slide {number}") for number, slide in enumerate(self._slides, 1)]
        roots += ((master, "slide master") for master in masters)
        # A layout that no slide uses matters only in a template.
        layouts = (each for part in self._slides or masters for each in package.linked(part, "slideLayout"))
        roots += ((layout, "slide layout") for layout in layouts)
        for kind in ("notes", "handout"):
            roots += ((master, f"{kind} master") for master in package.linked(self._main, f"{kind}Master"))
        kinds, seen = (*drawing.LINKS, "notesSlide", "comments"), set[str]()
        return {name: place for root, place in roots for name in package.reached(root, kinds, seen)}

    def rewrite(self, translations: Translations) -> dict[str, bytes]:
        @cache
        def tree(name: str) -> Node:
            return read_tree(name, self._files[name]) if name in self._files else Node()

        @cache
        def template(layout: str) -> Template:
            master = "".join(self._package.linked(layout, "slideMaster")[:1])
            return Template(tree(layout), tree(master), self._presentation)

        changed = super().rewrite(translations)
        for name in changed.keys() & self._slides:
            layout = "".join(self._package.linked(name, "slideLayout")[:1])
            changed[name] = fit_slide(name, self._files[name], changed[name], template(layout))
        return changed

    def declare(self, changed: dict[str, bytes], language: str) -> None:
        super().declare(changed, language)
        changed[self._main] = with_drawing_language(self._files[self._main], Locale.of(language).tag)


def read_powerpoint(data: bytes) -> Document:
    return _PowerPoint(Package(open_archive(data, ".ppt")))
