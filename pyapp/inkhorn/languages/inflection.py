"""How a glossary's terms change their form in each language. Without an entry, a term stands as it is."""

from dataclasses import dataclass

from inkhorn.languages.codes import base_code

Rules = tuple[tuple[str, str], ...]  # patterns and their replacements


@dataclass(frozen=True)
class Inflection:
    # To find a term in a source. Each rule that fits a word gives a singular which it may have.
    singulars: Rules = ()
    false_plurals: tuple[str, ...] = ()
    possessive: str = ""  # what may follow an apostrophe at a word's end
    # To find a term in a translation: what any word may end in, and the vowels that a plural may change.
    endings: tuple[str, ...] = ()
    plural_vowels: tuple[str, ...] = ()
    # To write a plural, by the first rule that fits. Only what nearly always holds is a rule.
    plurals: Rules = ()
    articles: tuple[tuple[str, ...], ...] = ()  # the forms among which the next word chooses
    # Where a word's shape shows its gender or sound: its pattern, and that of the articles which it allows.
    agreement: Rules = ()


def _declined(*stems: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(f"{stem}{end} " for end in ("", "e", "en", "em", "er", "es")) for stem in stems)


_INFLECTIONS = {
    "en": Inflection(
        singulars=(
            (r"(?<=\w[^s])s$", ""),
            (r"(?<=\w[sxzo]|[cs]h)es$", ""),
            (r"(?<=\w\w)ies$", "y"),
            (r"(?<=.l|ea|ie)ves$", "f"),
            (r"(?<=[wn]i)ves$", "fe"),
            (r"(?<=\w\ws)es$", "is"),
            (r"men$", "man"),
            (r"(?<=child)ren$", ""),
        ),
        false_plurals=(
            *("news", "goods", "means", "besides", "does", "has", "was", "yes"),
            *("his", "its", "hers", "ours", "yours", "theirs"),
        ),
        possessive="s",
        endings=("s", "es"),
        plurals=((r"(?<=[^aeiou])y$", "ies"), (r"(?<=ss|[cs]h|.x)$", "es"), (r"(?<![sfo])(?<!man)$", "s")),
        articles=(("a ", "an "),),
    ),
    "de": Inflection(
        endings=("e", "n", "s", "r", "m", "en", "er", "es", "em", "ern", "nen", "se", "sen", "ses"),
        plural_vowels=("aä", "oö", "uü"),
        plurals=(
            (r"^\S{3,}(?:(?<!spr)(?<!chw)ung|heit|keit|schaft|[st]ion|tät|ei|ent(?<!ment)|ist)$", r"\g<0>en"),
            (r"^\S+(?:erin|entin)$", r"\g<0>nen"),
            (r"^\S+nis$", r"\g<0>se"),
            (r"^(?!Ge)\S+[^e]e$", r"\g<0>n"),
            (r"(?i)^\S*(?:nummer|steuer|kammer|mauer|ziffer|schwester|regel|klausel|formel)$", r"\g<0>n"),
            (r"(?i)^(?!\S*(?:vater|mutter|bruder|tochter|[aoue]er$|ier$))\S+(?:er|chen|lein)$", r"\g<0>"),
        ),
        articles=(
            ("der ", "die ", "das ", "den ", "dem ", "des "),
            ("dieser ", "diese ", "dieses ", "diesen ", "diesem "),
            ("jeder ", "jede ", "jedes ", "jeden ", "jedem "),
            ("zum ", "zur "),
            ("im ", "in der "),
            ("vom ", "von der "),
            ("beim ", "bei der "),
            *_declined("ein", "kein", "mein", "dein", "unser", "ihr"),
        ),
        agreement=(
            (
                r"^\S{3,}(?:(?<!spr)(?<!chw)ung|heit|keit|schaft|[st]ion|tät|erin|entin|[rt]ei|enz)$",
                r"(?:die|(?<!uns)er|e|zur) $",
            ),
        ),
    ),
    "fr": Inflection(
        endings=("s", "x", "e", "es"),
        plurals=(
            (r"^\w+[sxz](?=$| (?:de |d'|à |en ))", r"\g<0>"),
            (r"^(\w+)al(?=$| (?:de |d'|à |en ))", r"\1aux"),
            (r"^\w+[ae]u(?=$| (?:de |d'|à |en ))", r"\g<0>x"),
            (r"^\w+(?<!ail)(?=$| (?:de |d'|à |en ))", r"\g<0>s"),
        ),
        articles=(
            ("du ", "de la ", "de l'", "des "),
            ("au ", "à la ", "à l'", "aux "),
            ("le ", "la ", "l'", "les "),
            ("un ", "une "),
            ("ce ", "cet ", "cette ", "ces "),
            ("mon ", "ma "),
            ("son ", "sa "),
            ("aucun ", "aucune "),
            ("tous les ", "toutes les "),
            ("de ", "d'"),
        ),
        agreement=(
            (r"(?i)^[aeiouâéèêîôœ]", r"(?:'|une?|cet|cette|on|es|aux) ?$"),
            (r"(?i)^[^aeiouâéèêîôœhy]", r"(?<!cet) $"),
            (
                r"(?i)^\w{2,}(?:[st]ion|ité|[ae]nce|ette|ure|ise)\b",
                r"(?:'|a|une|cette|toutes les|\bde|\b[ms]on) ?$",
            ),
            (r"(?i)^[^aeiouâéèêîôœh]\w+(?:[st]ion|ité|[ae]nce|ette|ure|ise)\b", r"(?<!on) $"),
            (r"(?i)^\w{3,}(?:ment|age|eau|isme|oir)\b", r"^(?!.*(?:a|une|cette) $)"),
        ),
    ),
    "ro": Inflection(
        endings=("ul", "ului", "l", "lui", "a", "i", "ii", "ilor", "e", "ele", "le", "lor", "uri", "urile"),
        articles=(("un ", "o "), ("unui ", "unei "), ("acest ", "această ")),
    ),
}


def inflection_of(language: str) -> Inflection:
    return _INFLECTIONS.get(base_code(language), Inflection())
