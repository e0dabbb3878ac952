"""What the `Summarizer` of inkhorn.js runs: a text's key sentences, in the draft's types and lengths."""

import re

from inkhorn.errors import LanguageError
from inkhorn.languages.codes import base_code, describe_language
from inkhorn.languages.detection import language_of
from inkhorn.tasks.reading.outline import read_outline
from inkhorn.tasks.reading.quoting import headline, key_sentences

_POINTS = {"short": 3, "medium": 5, "long": 7}
_SENTENCES = {"short": 1, "medium": 3, "long": 5}
_HEADLINE_WORDS = {"short": 12, "medium": 17, "long": 22}
# Before whatever would be markup: in the text, or at the start of a block.
_MARKUP = re.compile(r"(?=[\\`*_\[<~]|&#?\w+;)|^(?=[#>]|[-+](?:\s|-|$))|^\d+(?=[.)](?:\s|$))")
# Pages pass an element's innerHTML.
_HTML = re.compile(r"\s*<[a-z!].*?</(?:p|div|li|h[1-6]|td|section|article)>", re.IGNORECASE | re.DOTALL)


async def prepare(emit: object) -> None:
    """Get the packages that a summary needs."""
    await read_outline("")


async def summarize(
    emit: object, text: str, context: str, type: str, format: str, length: str, language: str | None
) -> list[str]:
    """The summary, a sentence at a time. Sentences that have the words of `context` are preferred."""
    if language and (found := language_of(text, language)) not in (None, base_code(language)):
        raise LanguageError(
            f"The text is in {describe_language(str(found))}, and a summary quotes it, so it cannot be in "
            f"{describe_language(language)}. Leave outputLanguage out, and give the summary to a Translator."
        )
    outline = await read_outline(text, "page.html" if _HTML.match(text) else None, language=language)
    if type == "headline":
        sentences = [headline(outline, _HEADLINE_WORDS[length], about=context)]
    else:
        most = (_POINTS if type == "key-points" else _SENTENCES)[length]
        sentences = [each.text for each in key_sentences(outline, most=most, about=context)]
    sentences = [" ".join(each.split()) for each in sentences if each]
    if format == "markdown":
        sentences = [_MARKUP.sub(r"\g<0>\\", each) for each in sentences]
    bullet = "* " if format == "markdown" else "• "
    bullet, gap = (bullet, "\n") if type == "key-points" else ("", " ")
    return [gap * bool(index) + bullet + each for index, each in enumerate(sentences)]
