"""PO and POT. Only a message without a translation gets one, and is marked for a person to review."""

from collections.abc import Iterator, Sequence

from inkhorn.documents.blocks import TextBlock, on_one_line
from inkhorn.documents.document import Edit, TextDocument
from inkhorn.documents.formats.archive import as_text
from inkhorn.documents.formats.po import header
from inkhorn.documents.formats.po.entries import Entry, quote, read_entries
from inkhorn.documents.formats.po.messages import Message, accelerator_marks, keeps_order
from inkhorn.documents.text.passage import LINE_END, Passage
from inkhorn.errors import DocumentError

# These ask for the translator's own name and address.
_CREDITS = ("translator-credits", "translator_credits")
_CREDIT_CONTEXTS = ("NAME OF TRANSLATORS", "EMAIL OF TRANSLATORS")


def read_po(source: str) -> TextDocument:
    return _Catalogue(source)


class _Catalogue(TextDocument):
    def __init__(self, source: str) -> None:
        entries = read_entries(source)
        self._header = next((each.translations[0] for each in entries if each.is_header), None)
        self._fields = self._header.text if self._header else ""
        self._entries = [each for each in entries if not each.is_header]
        self._line_end = found[0] if (found := LINE_END.search(source)) else "\n"
        self._has_translations = any(each.text for entry in self._entries for each in entry.translations)
        marks = accelerator_marks(each.statements["msgid"].text for each in self._entries)
        self._open: list[tuple[Entry, list[Message]]] = []
        for entry in filter(_is_open, self._entries):
            sources = (entry.statements[key] for key in ("msgid", "msgid_plural") if key in entry.statements)
            self._open.append(
                (entry, [Message(each.text, each.line, entry.flags, marks) for each in sources])
            )
        passages = [each for _, messages in self._open for message in messages for each in message.passages]
        super().__init__(source, passages)

    def running_text(self) -> Iterator[TextBlock]:
        """All messages, also those that have a translation."""
        for message in (each.statements["msgid"] for each in self._entries):
            yield TextBlock(on_one_line(message.text), self.place(message.line), message.line)

    def check_language(self, language: str) -> None:
        own = header.declared_language(self._fields)
        if own and self._has_translations and not header.is_same_language(own, language):
            raise DocumentError(
                f"The file has translations into {as_text(own)}, and {language} would be mixed with them. "
                f"Translate into {as_text(own)}, or start from the template (.pot)."
            )
        self._plural_forms(language)

    def objection(self, sentence: Passage) -> str | None:
        return (
            None if keeps_order(sentence) else "The translation changes the order of unnumbered placeholders."
        )

    def edits(self, passages: Sequence[Passage], language: str | None) -> list[Edit]:
        fields = header.with_utf8(self._fields)
        edits: list[Edit] = []
        if language:
            self.check_language(language)
            own = header.declared_language(self._fields)
            if not (own and header.is_same_language(own, language)):
                fields = header.with_field(fields, "Language", language.replace("-", "_"))
            if forms := self._plural_forms(language):
                fields = header.with_field(fields, "Plural-Forms", forms.declaration)
            remaining = iter(passages)
            for entry, messages in self._open:
                edits += self._fill(entry, messages, [each.write(remaining) for each in messages], forms)
        statement = f"msgstr {quote(fields, self._line_end)}"
        if self._header is None:
            edits.insert(0, Edit(0, 0, self._line_end.join(('msgid ""', statement, "", ""))))
        elif fields != self._fields:
            edits.append(Edit(self._header.start, self._header.end, statement))
        return edits

    def _plural_forms(self, language: str) -> header.PluralForms | None:
        """The file's own, if translations follow them or they were set for this language."""
        declared = header.declared_language(self._fields)
        is_set = self._has_translations or (declared and header.is_same_language(declared, language))
        own = header.read_plural_forms(header.header_field(self._fields, "Plural-Forms")) if is_set else None
        forms = own or header.plural_forms_of(language)
        if not forms and any(len(messages) > 1 for _, messages in self._open):
            raise header.unknown_plurals(language)
        return forms

    def _fill(
        self,
        entry: Entry,
        messages: Sequence[Message],
        texts: Sequence[str | None],
        forms: header.PluralForms | None,
    ) -> Iterator[Edit]:
        old = entry.translations
        done = [text for text in texts if text is not None]
        is_done = len(done) == len(texts)
        if len(messages) > 1 and forms:
            # "One file" cannot stand for 21, and a language with one form has no singular.
            is_general = forms.total > 1 and sorted(messages[0].placeholders) == sorted(
                messages[1].placeholders
            )
            singular = forms.singular if forms.is_only_singular or is_general else None
            new = [done[index != singular] if is_done else "" for index in range(forms.total)]
            statements = [
                self.source[old[index].start : old[index].end]
                if index < len(old) and old[index].text
                else f"msgstr[{index}] {quote(new[index] if index < len(new) else '', self._line_end)}"
                for index in range(max([forms.total, *(n + 1 for n, each in enumerate(old) if each.text)]))
            ]
            yield Edit(old[0].start, old[-1].end, self._line_end.join(statements))
        elif is_done:
            yield Edit(old[0].start, old[0].end, f"msgstr {quote(done[0], self._line_end)}")
        if is_done and "fuzzy" not in entry.flags:
            if entry.flags_at is not None:
                yield Edit(entry.flags_at, entry.flags_at, " fuzzy" + "," * bool(entry.flags))
            elif entry.body_at is not None:
                yield Edit(entry.body_at, entry.body_at, f"#, fuzzy{self._line_end}")


def _is_open(entry: Entry) -> bool:
    text, context = entry.statements["msgid"].text, entry.statements.get("msgctxt")
    is_credit = text in _CREDITS or (context is not None and context.text in _CREDIT_CONTEXTS)
    return bool(text) and not is_credit and not all(each.text for each in entry.translations)
