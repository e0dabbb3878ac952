"""Detection, splitting and the checks, on published translations. No model runs. See docs/scripts.md.

    python -m bench.flores FOLDER [LANGUAGE...] [--system google] [--every 4] [--show]

FOLDER is `evaluation/` of github.com/mozilla/firefox-translations-models, which has FLORES (NLLB Team, 2022)
as de-en/flores-dev.de and de-en/flores-dev.en, and a system's translation as de-en/flores-dev.google.en.
"""

import argparse
import html
import re
from pathlib import Path
from unicodedata import category

from inkhorn.documents.text.passage import Passage
from inkhorn.documents.text.segmenting import split_passage
from inkhorn.languages.codes import base_code
from inkhorn.languages.detection import foreign_language, language_of
from inkhorn.languages.tables import find_language
from inkhorn.model.calibration import Calibration
from inkhorn.model.sureness import Sureness
from inkhorn.tasks.translation.checks import Attempt, check_attempt
from inkhorn.tasks.translation.quotes import pair_quotes

COLUMNS = (
    "Language",
    "Detected",
    "Taken for foreign",
    "Lose a letter",
    "Warned, into English",
    "from English",
)


def read_lines(path):
    lines = path.read_text(encoding="utf-8").removesuffix("\n").split("\n") if path.is_file() else []
    # Google's output has HTML's entities, and some of the references have the quoting of a CSV file.
    lines = list(map(html.unescape, lines))
    return [
        line[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]*""){1,9}[^"]*"', line) else line
        for line in lines
    ]


def loses_a_letter(sentence, code):
    """Whether a letter, a mark or a digit is missing from the pieces, or lies where no model sees it."""
    pieces = [piece.text for piece in split_passage(Passage(sentence), code, lambda _: True)]
    is_left_out = any(char.isalnum() or category(char)[0] == "M" for char in "".join(pieces[::2]))
    return "".join(pieces) != sentence or is_left_out


def warnings(sentence, translation, source, target):
    # As in a translation: a lone quotation mark at the edge is set aside, and the others are paired.
    pieces = split_passage(Passage(sentence), source, lambda _: True)
    sentence = "".join(piece.text for piece in pieces[1:-1]) or sentence
    translation = pair_quotes(sentence, translation.strip())
    attempt = Attempt(
        translation, 0, Sureness(0, ""), is_complete=True, has_unknown_token=False, is_retry=False
    )
    findings = check_attempt(sentence, attempt, find_language(source), find_language(target), Calibration())
    return [each.reason for each in findings if each.level != "unsure"]


def warned(arguments, source, target):
    folder = arguments.folder / f"{source}-{target}"
    translations = read_lines(folder / ".".join(filter(None, ["flores-dev", arguments.system, target])))
    pairs = list(zip(read_lines(folder / f"flores-dev.{source}"), translations, strict=False))
    found = [(*pair, warnings(*pair, source, target)) for pair in pairs[:: arguments.every]]
    for sentence, translation, reasons in found:
        if reasons and arguments.show:
            print(f"{source}-{target}: {'; '.join(reasons)}\n  {sentence}\n  {translation}")
    return [bool(reasons) for *_, reasons in found]


def share(flags):
    return f"{sum(flags) / len(flags):.1%}" if flags else "–"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("languages", nargs="*", help="default: all that the folder has")
    parser.add_argument("--system", help="check this system's translations (default: the translators' own)")
    parser.add_argument("--every", type=int, default=1, help="take every nth sentence")
    parser.add_argument("--show", action="store_true", help="print each sentence that gets a warning")
    arguments = parser.parse_args()
    names = arguments.languages or sorted(path.name[:-3] for path in arguments.folder.glob("*-en"))
    print(*COLUMNS, sep="\t")
    for name in names:
        path, code = arguments.folder / f"{name}-en" / f"flores-dev.{name}", base_code(name)
        if not (sentences := read_lines(path)[:: arguments.every]):
            parser.error(f"there is no file {path}")
        columns = (
            [language_of(each) == code for each in sentences],
            [foreign_language(each, code) is not None for each in sentences],
            [loses_a_letter(each, code) for each in sentences],
            warned(arguments, name, "en"),
            warned(arguments, "en", name),
        )
        print(name, *map(share, columns), sep="\t", flush=True)


if __name__ == "__main__":
    main()
