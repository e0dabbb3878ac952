"""The two languages of a request, from what it names, what its text shows, and the models at hand."""

from collections.abc import Iterable, Sequence

from inkhorn.errors import LanguageError
from inkhorn.languages.codes import DETECTABLE, base_code, describe_language, known_code
from inkhorn.languages.detection import language_of, rank_languages
from inkhorn.model.catalog import PIVOT, listings_for
from inkhorn.model.routing import find_legs
from inkhorn.tasks.translation.shelves import Shelf

_MOST_LISTED = 8  # languages in a message


async def check_named(shelf: Shelf, source: str | None, to: str | None) -> None:
    """Refuse what no text can make right."""
    if source is not None and to is not None:
        is_possible = await shelf.has_route(source, to)
    elif to is not None and await shelf.has_route(PIVOT, to):
        is_possible = True  # which spares loading the rest of a list
    else:
        is_possible = any(
            (source is None or start == base_code(source)) and (to is None or base_code(end) == base_code(to))
            for start, end in await shelf.directions()
        )
    if not is_possible:
        raise await _refusal(shelf, source, to)


async def find_pair(
    shelf: Shelf, paragraphs: Sequence[str], source: str | None, to: str | None
) -> tuple[str, str]:
    """The source is a bare code. It is the target's only if the text turns out to be in that language."""
    await check_named(shelf, source, to)
    found = language_of(paragraphs) if source is None else base_code(source)
    to = await _only_target(shelf, found if source else None) if to is None else to
    if found and await shelf.has_route(found, to):
        return found, to
    if not found and await shelf.has_route(PIVOT, to):
        return PIVOT, to
    starts = dict.fromkeys(start for start, _ in await shelf.directions())
    sources = [start for start in starts if await shelf.has_route(start, to)]
    # A language that the detector lacks is taken for some other, so its model has to be trusted.
    if unknown := [each for each in sources if each not in DETECTABLE]:
        found = None if len(unknown) == len(sources) else found
    if found == base_code(to):
        return found, to
    if found:
        raise await _refusal(shelf, found, to, is_detected=source is None)
    return _likeliest(paragraphs, sources, to), to


def _likeliest(paragraphs: Sequence[str], sources: Sequence[str], to: str) -> str:
    """For a text that is too short to tell. A guess among many would download a model for nothing."""
    text = " ".join(paragraphs)
    if len(sources) == 1:
        return sources[0]
    if not any(map(str.isalpha, text)):
        return base_code(to)
    best, share = next(iter(rank_languages(text).items()))
    if share > 0.5 and best in (*sources, base_code(to)):
        return best
    raise LanguageError(
        'The text is too short to tell its language. Name it with --from or source=, such as "de".'
    )


async def _only_target(shelf: Shelf, source: str | None) -> str:
    targets = dict.fromkeys(end for start, end in await shelf.directions() if source in (None, start))
    if len(targets) > 1:
        raise LanguageError(f"Say which language to translate to. {shelf.name} knows {_listed([*targets])}.")
    return next(iter(targets))


async def _refusal(
    shelf: Shelf, source: str | None, to: str | None, *, is_detected: bool = False
) -> LanguageError:
    directions = await shelf.directions()
    asked = [
        f"{way} {describe_language(each)}" for way, each in (("from", source), ("to", to)) if each is not None
    ]
    parts = [f"{shelf.name} cannot translate {' '.join(asked)}."]
    if is_detected and source:
        parts.insert(0, f"The text is in {describe_language(source)}.")
    if known := _known(directions):
        parts.append(f"It knows {known}.")
    parts.append(_advice(shelf, source, to))
    if is_detected:
        parts.append("If the text is in another language, name that with --from or source=.")
    return LanguageError(" ".join(parts))


def _advice(shelf: Shelf, source: str | None, to: str | None) -> str:
    start, end = (known_code(PIVOT if each is None else each) for each in (source, to))
    if not (start and end):
        return "Name a language by its code, such as de or pt-BR."
    if start == end and source is not None and to is not None:
        return "The two are the same language."
    if start == end:
        start, end = ("de", end) if source is None else (start, "de")
    if not (legs := find_legs(listings_for, start, end)):
        return (
            "`inkhorn languages` lists the directions for which Inkhorn knows a model. For another, name one "
            f"yourself: look for Helsinki-NLP/opus-mt-{start}-{end}."
        )
    models = ", and then ".join(" or ".join(each.model for each in leg) for leg in legs)
    return shelf.remedy.format(models=models, languages=",".join(sorted({start, end} - {PIVOT})))


def _known(directions: Iterable[tuple[str, str]]) -> str:
    """Such as "de, fr, from English (en); and en, from German (de)". Nothing, if that would be too long."""
    targets: dict[str, list[str]] = {}
    for source, target in dict.fromkeys(directions):
        targets.setdefault(source, []).append(target)
    sources: dict[str, list[str]] = {}
    for source, own in targets.items():
        sources.setdefault(_listed(own), []).append(describe_language(source))
    groups = (f"{listed}, from {' or '.join(own)}" for listed, own in sources.items())
    return "; and ".join(groups) if len(targets) <= _MOST_LISTED else ""


def _listed(codes: Sequence[str]) -> str:
    return ", ".join(codes) if len(codes) <= _MOST_LISTED else f"{len(codes)} languages, such as de and fr"
