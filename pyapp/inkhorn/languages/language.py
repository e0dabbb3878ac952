"""What a language's table may hold. A rule whose entry is empty does not apply to that language.

Words are in lower case, with spaces between them. A pattern is a regular expression for text in lower case.
What the Unicode CLDR has, such as number words and the names of days and units, is in `cldr.py` instead.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

Rules = tuple[tuple[str, str], ...]  # patterns and their replacements


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Numbers:
    minus: str = ""
    point: str = ""  # "two point five"
    joiners: frozenset[str] = frozenset()  # "a hundred and one"
    range_words: frozenset[str] = frozenset()  # "two or three hundred"
    between: str = ""  # after this, a joiner parts two numbers
    articles: frozenset[str] = frozenset()  # "a hundred"
    and_a_half: str = ""  # pattern
    and_quarters: Mapping[int, str] = field(default_factory=dict)  # patterns, by how many quarters
    scales: Mapping[str, int] = field(default_factory=dict)  # beside CLDR's
    spellings: Mapping[str, int] = field(default_factory=dict)  # number words beside CLDR's
    century: str = ""  # pattern: what makes a century of the year before it
    era: int = 0  # by how many years its calendar is ahead
    counted_scale: str = ""  # pattern: digits with one of `money_scales` that count things, as "1.5k units"
    money_scales: Mapping[str, int] = field(default_factory=dict)  # "£5m"
    ambiguous: frozenset[str] = frozenset()  # number words that are other words too
    implied: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # words that may stand for a number
    compounds: bool = False  # whether a number may be written as the start of a longer word
    counting_one: str = ""  # pattern: where the word for 1 counts something, and is no article or pronoun
    ordinal_suffix: str = ""  # pattern, after digits
    ordinal: str = ""  # how to write one from 2 up in digits, where that does not depend on its noun
    labels: frozenset[str] = frozenset()  # after these, 4.2 is a name. Empty where decimals have a comma.
    label_columns: frozenset[str] = frozenset()  # and below these headings
    before_version: str = ""  # pattern: and after this
    after_label: str = ""  # pattern: and before this, as in "4.2 above"
    before_id: str = ""  # pattern: and after this, as in "order number"
    maybe_before_id: str = ""  # pattern: after this, it may be a name or a quantity
    maybe_label: str = ""  # pattern, at the digits: so may these, unless the sentence has one of `measuring`
    measuring: str = ""  # pattern
    quantities: frozenset[str] = frozenset()  # but never after these
    id_labels: str = ""  # pattern: after this, digits in groups are an identifier, as after "VAT number"
    id_links: str = ""  # pattern: a word that may stand between the two
    after_price: str = ""  # pattern: a word before which "twelve pounds fifty" is one price
    auxiliaries: frozenset[str] = frozenset()  # the verb of "Python 3.11 is"
    multiples: Mapping[str, int] = field(default_factory=dict)  # "twice"
    times: tuple[str, ...] = ()  # how to write once, twice and {} times
    rate: str = ""  # how to write {times} in each {unit}
    each: frozenset[str] = frozenset()  # "per day"
    unit_links: frozenset[str] = frozenset()  # may stand between a number and its unit
    units: Mapping[str, str] = field(default_factory=dict)  # further names of CLDR's units, with | between
    false_units: frozenset[str] = frozenset()  # names and symbols that are mostly other words
    unit_stems: Mapping[str, str] = field(default_factory=dict)  # patterns: a unit inside any word
    periods: Mapping[str, str] = field(default_factory=dict)  # "daily", and its unit
    idioms: tuple[tuple[str, str], ...] = ()  # patterns for text as it stands, each with a plainer wording
    before_negative: str = ""  # pattern: where the word for minus is a sign, and takes nothing away


@dataclass(frozen=True)
class Clock:
    # Patterns, in which <h> is the hour and <m> the minutes, each with the minutes to add. The minutes of
    # <to> are taken away, and <hour> may be a named one. Number words have become digits.
    phrases: tuple[tuple[str, int], ...] = ()
    named: Mapping[str, int] = field(default_factory=dict)  # "noon", and its hour
    before_noon: str = ""  # patterns that follow a time
    after_noon: str = ""
    at_night: str = ""
    dotted: str = ""  # pattern: a time that looks like a decimal number, with the word before it
    misleading: str = ""  # pattern: times that models take word for word, and so get as `written`
    has_24_hours: bool = True
    written: str = "{h}:{m:02}"
    # By its minutes, a time that may be in either half of the day. {hour} and {next} are from `hours`.
    spoken: Mapping[int, str] = field(default_factory=dict)
    hours: tuple[str, ...] = ()  # from one to twelve
    date_in_words: str = ""  # with {d}, {month} and {y}
    first_day: str = "1"
    spelled_day: str = ""  # pattern, at an ordinal in words: where it is a day of the month
    dateline: str = ""  # pattern, for text as it stands, with the groups "place" and "date"
    yearless_date: str = ""  # pattern, with the day and the month as its groups
    numbered_month: str = ""  # pattern, where months have numbers for names
    on_weekday: str = "{}"
    before_month: frozenset[str] = frozenset()  # after these, an ambiguous name is a month's
    before_weekday: frozenset[str] = frozenset()  # and after these, a short one is a day's
    ambiguous: frozenset[str] = frozenset()  # names of days and months that are other words too
    false_names: str = ""  # pattern: where they surely are
    abbreviations: Mapping[str, str] = field(default_factory=dict)  # beside CLDR's


@dataclass(frozen=True)
class Names:
    titles: frozenset[str] = frozenset()  # "Mr"
    offices: frozenset[str] = frozenset()  # follow a title, and are no names: "Mr President"
    determiners: frozenset[str] = frozenset()  # no given name follows one
    addressees: frozenset[str] = frozenset()  # follow "Dear", and are no names
    endings: frozenset[str] = frozenset()  # of a firm's or a street's name
    given: frozenset[str] = frozenset()  # given names that are ordinary words too, and so get translated
    before_person: str = ""  # patterns: any word with a capital is a name after this,
    after_person: str = ""  # and one of `given` before this, even as a sentence's first word
    honoured: frozenset[str] = frozenset()  # a name after one of these may rightly be translated: "Pope"
    headings: frozenset[str] = frozenset()  # what stands before a colon, and is no speaker
    address: str = ""  # pattern, for text as it stands: a street with its number
    citation_words: str = ""  # pattern: between two authors


@dataclass(frozen=True)
class Inflection:
    """How a glossary's terms change their form. Without an entry, a term stands as it is."""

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


@dataclass(frozen=True)
class Pitfalls:
    """What a model takes word for word, or in the wrong sense, without hesitating."""

    expressions: str = ""  # with commas between them. The first word may have any form.
    placeholders: Mapping[str, str] = field(default_factory=dict)  # the patterns of their variable words
    # By target: a word, a colon, how its unlikely translations start, a comma, and the next.
    unlikely_senses: Mapping[str, str] = field(default_factory=dict)
    endings: tuple[str, ...] = ()
    irregular: str = ""  # a stem and its forms, a comma, and the next


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    # The small words that it cannot do without: those that only it has, and those that others have too.
    own_function_words: frozenset[str] = frozenset()
    shared_function_words: frozenset[str] = frozenset()
    first_words: frozenset[str] = frozenset()  # further small words with which sentences start
    abbreviations: frozenset[str] = frozenset()  # those that never end a sentence, without their last dot
    conjunctions: tuple[str, ...] = ()  # those that start a clause which can stand alone
    # Letters that vocabularies lack, by their context. "_" is the gap, and the first pattern to fit fills it.
    rare_letters: tuple[tuple[str, str], ...] = ()
    numbers: Numbers = Numbers()
    clock: Clock = Clock()
    names: Names = Names()
    inflection: Inflection = Inflection()
    pitfalls: Pitfalls = Pitfalls()
    # Patterns for whole words: those that always deny, and those that may say the same in another way.
    negation: str = ""
    implied_negation: str = ""
    doubles_negation: bool = False  # whether two in one clause deny once, as in "non ho niente"
    senses: Mapping[str, str] = field(
        default_factory=dict
    )  # patterns for the words that `meaning.py` follows
    sure_senses: Mapping[str, str] = field(default_factory=dict)  # narrower ones, for a source
    # Patterns for words that limit what stands beside them: any way to say each, and where a source does.
    qualifiers: Mapping[str, str] = field(default_factory=dict)
    sure_qualifiers: Mapping[str, str] = field(default_factory=dict)
    # Patterns for its words, each with one for the English word that looks like it and means something else.
    false_friends: Mapping[str, str] = field(default_factory=dict)
    # Set phrases, under their English wordings with | between. {} is a name.
    greetings: Mapping[str, str] = field(default_factory=dict)
    buttons: Mapping[str, str] = field(default_factory=dict)
    # More of them for a source: patterns, each with its English wording.
    incoming: Mapping[str, str] = field(default_factory=dict)
