"""Quotation marks that pair up, although each sentence is translated alone.

A mark whose partner is in another sentence keeps the source's form, as the partner does.
"""

import re

from inkhorn.languages.scripts import is_unspaced

_MARK = re.compile(r"(?<![א-ת])\"|\"(?![א-ת])|[“”„「」]|«\s?|\s?»")  # in a Hebrew word, " abbreviates
_STOPS = ".,!?。！？।؟"
_PAIRS = ('""', "“”", "„“", "„”", "«»", "»«", "””", "「」")
_CLOSERS = {"“": "”", "„": "“", "«": " »", '"': '"', "「": "」"}


def pair_quotes(sentence: str, translation: str) -> str:
    ours, theirs = list(_MARK.finditer(sentence)), list(_MARK.finditer(translation))
    if [mark[0] for mark in ours] == [mark[0] for mark in theirs]:
        return translation
    pairs = _pairs(sentence, ours)
    if len(theirs) == 1 and pairs == [(0, 1)] and len(ours) == 2:
        comma = "," * sentence.endswith(",", 0, ours[1].start())
        translation = _closed(translation, theirs[0], comma + sentence[ours[1].end() :])
        theirs = list(_MARK.finditer(translation))
    if len(theirs) != len(ours):
        return _recount(sentence, translation, ours, theirs, has_lone_marks=2 * len(pairs) < len(ours))
    forms = [mark[0] for mark in ours]
    for opening, closing in pairs:
        first, second = theirs[opening][0], theirs[closing][0]
        if first.strip() + second.strip() in _PAIRS:
            forms[opening], forms[closing] = first, second
        elif first.strip() in _CLOSERS:
            forms[opening], forms[closing] = first, _CLOSERS[first.strip()]
    written = iter(forms)
    return _MARK.sub(lambda _: next(written), translation)


def has_lost_quotes(sentence: str, translation: str) -> bool:
    """Whether a quotation that goes on in another sentence would be left open, or one is opened anew."""
    return (len(_MARK.findall(sentence)) - len(_MARK.findall(translation))) % 2 == 1


def _closed(translation: str, mark: re.Match[str], rest: str) -> str:
    """Models often open a quotation and forget to close it. `rest` follows it in the source."""
    closer = _CLOSERS.get(mark[0].strip())
    if not closer or not _opens(translation, mark):
        return translation
    if not rest.strip(_STOPS):
        end = len(translation.rstrip(_STOPS)) if rest else len(translation)
    else:  # before ", she said"
        commas = [found.start() for found in re.finditer(", ", translation) if found.start() > mark.end()]
        after = rest.count(", ", 1)
        if mark.start() > 0 or not rest.startswith(",") or len(commas) <= after:
            return translation
        end = commas[-1 - after]
    return translation[:end] + closer + translation[end:]


def _pairs(sentence: str, marks: list[re.Match[str]]) -> list[tuple[int, int]]:
    pairs, unclosed = [], []
    for index, mark in enumerate(marks):
        if _opens(sentence, mark):
            unclosed.append(index)
        elif unclosed:
            pairs.append((unclosed.pop(), index))
    return pairs


def _opens(text: str, mark: re.Match[str]) -> bool:
    before = text[mark.start() - 1 : mark.start()]
    if mark[0] in "「」" or before in ("：", "，") or is_unspaced(before):
        return mark[0] in "「“"
    return (not before or before in " ([—–:") and text[mark.end() : mark.end() + 1] not in ("", " ", ",")


def _recount(
    sentence: str,
    translation: str,
    ours: list[re.Match[str]],
    theirs: list[re.Match[str]],
    has_lone_marks: bool,
) -> str:
    """The model has dropped or added marks. Those at the sentence's ends can be put right."""
    if not has_lone_marks and len(theirs) % 2 == 0:
        return translation
    inner = [mark for mark in ours if mark.start() > 0 and sentence[mark.end() :].strip(_STOPS)]
    kept = [mark for mark in theirs if mark.start() > 0 and translation[mark.end() :].strip(_STOPS)]
    if inner and len(kept) != len(inner):
        return translation if has_lone_marks else " ".join(_MARK.sub("", translation).split())
    forms = {theirs_mark.start(): our_mark[0] for theirs_mark, our_mark in zip(kept, inner, strict=False)}
    core = _MARK.sub(lambda mark: forms.get(mark.start(), ""), translation)
    opening = ours[0][0] if ours and ours[0].start() == 0 else ""
    closing = ours[-1][0] if ours and ours[-1] not in inner and ours[-1].start() > 0 else ""
    return opening + core + closing
