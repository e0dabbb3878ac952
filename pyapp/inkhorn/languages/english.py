"""English."""

from inkhorn.languages.english_pitfalls import ENGLISH_PITFALLS
from inkhorn.languages.language import Clock, Inflection, Language, Names, Numbers, words

_AFTER_AT = r"(?:(?<=\bat )|(?<=\bby )|(?<=until )|(?<=it's )|(?<=it is ))"
_NOT_COUNTED = r"(?=\s*(?:[.,;!?]|$)| (?:on|in|at|and|or|tomorrow|today|tonight|every|[ap]\.?m)\b)"
_NOT_THE_REST = r"(?! (?:of|is|was|we|I|it|they|except|but)\b)"  # "on every other day of the week"
_NUMBERED_THING = (
    r"(?:invoice|order|ticket|receipt|case|account|policy|claim|contract|lot|batch|group|task|question|issue"
    r"|project|document|file|form|unit|lesson|module|phase|requirement|booking|serial|reference|product)s?"
)
_MEASURE = r"(hour|day|week|month|year|mile|yard|pound|ounce|pint|cup|lit(?:re|er)|tablet|t(?:ea|able)spoon)"
_ENDS_MEASURE = r"(?=[.,;:!?)]|$| (?:and|or|but|to|by|x|at|in|on|from|between|when|with|before|after)\b)"
_DIMENSION = r"(?:wide|long|tall|high|deep|thick|across|apart)"
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_DAY = r"(?:\d\d?(?:st|nd|rd|th)|(?:twenty-|thirty-)?(?:first|second|third|\w{3,9}th))"
_SOME_MONTH = r"(?:each|every|the|this|that|next|last)(?: calendar| following| next)? month(?!')"
_DATE_IN_DIGITS = r"(?:\d\d?/\d\d?/\d{2,4}|\d\d?\.\d\d?\.\d{4}|\d{4}-\d\d-\d\d)"
_AMOUNT = (
    r"(?:[$€£]?\d|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|once|twice|an? (?:hour|day|week|month|year))\b)"
)

ENGLISH = Language(
    "en",
    own_function_words=words(
        "the and were with this that it they you not very would there our your their from which what she"
    ),
    shared_function_words=words("is we have had but my of to for at be been his too no was are"),
    conjunctions=("but", "because", "although", "while", "so"),
    pitfalls=ENGLISH_PITFALLS,
    numbers=Numbers(
        minus="minus",
        point="point",
        joiners=words("and"),
        range_words=words("to or and - –"),
        between="between",
        articles=words("a"),
        and_a_half=r"[ -]and[ -]a[ -]half\b",
        and_quarters={
            1: r"[ -]and[ -](?:a|one)[ -]quarter\b(?! (?:of|to|past)\b)",
            3: r"[ -]and[ -]three[ -]quarters?\b(?! of\b)",
        },
        scales={"dozen": 12, "grand": 10**3, "bn": 10**9, "tn": 10**12},
        money_scales={"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9},
        counted_scale=r"(?:\d+\.\d+k|(?!(?:4|8|401)k)\d+k(?= (?!runs|races)(?:[a-z]{3,}s|people)\b)|[\d.]+m"
        r"(?= (?:people|users|customers|visitors|viewers|views|followers|subscribers|members|residents|homes"
        r"|households|jobs|workers|passengers|downloads|copies|units|shares|votes|tonnes|tons|barrels)\b))\b",
        ambiguous=words("one zero first second third"),
        implied={
            **dict.fromkeys(words("both couple pair double doubled twin twins either neither dual"), (2,)),
            **dict.fromkeys(words("triple tripled trio thirds"), (3,)),
            **dict.fromkeys(words("a an single once"), (1,)),
            **dict.fromkeys(words("quarter quarters"), (4, 3, 15, 25)),
            **dict.fromkeys(words("decade decades"), (10, 20, 30, 40, 50)),
            **{"fifths": (5,), "sixths": (6,), "sevenths": (7,), "eighths": (8,), "tenths": (10,)},
            "half": (6, 30, 50),
            "fortnight": (2, 14, 15),
            **{"twenties": (20,), "thirties": (30,), "forties": (40,), "fifties": (50,), "sixties": (60,)},
            **{"seventies": (70,), "eighties": (80,), "nineties": (90,)},
            "century": (100,),
            "clock": (24,),
            "other": (2,),
            "nil": (0,),
        },
        counting_one=r"(?<!\bno )(?<!\bthe )(?<!this )(?<!that )(?<!which )(?<!any )(?<!every )(?<!each )"
        r"one (?!(?:of|another|day|to|that|who|which|in|on|at|by|for|with|and|or|is|was|has|had|can|could"
        r"|must|should|would|will|may|might|does|thing|way|time|more|last|point|side|i|you|we|they"
        r"|third|quarter|(?:four|fif|six|seven|eigh|nin|ten|twelf|twentie|hundred|thousand)th"
        r"|\w*[^su\W]s|\w+ (?:to|or) (?:another|the next|the other))\b)[a-z]",
        ordinal_suffix="st|nd|rd|th",
        id_labels=r"(?:vat|tax|account|customer|policy|insurance|member(?:ship)?|reference|file|case|order|invoice"
        r"|serial|tracking|phone|registration|security|routing|nhs) (?:number|no|id)|sort code|phone|ref",
        id_links="is",
        after_price="an?|each|per|for|in|at|on|to|plus|but",
        labels=words(
            "version versions release build update firmware section sections subsection sec clause clauses "
            "paragraph paragraphs para article articles art chapter chapters figure figures fig table "
            "tables item items step steps rule rules point points appendix annex schedule exhibit part page "
            "room exercise equation theorem regulation no id ref code § §§ python java android windows "
            "ubuntu model"
        ),
        label_columns=words(
            "version release build firmware section clause paragraph article chapter figure step rule no. "
            "ref. id ref reference code # §"
        ),
        before_version=r"\b(?:(?:up|down)grad|updat|migrat|install)\w* (?:\w+ )?(?:from |to )?$"
        r"|\b(?:(?:set out|described|specified|defined|stated|listed|mentioned|referred to|fixed|added|new"
        r"|removed|introduced|deprecated) (?:in|under|since)|pursuant to|accordance with|compatible with) $",
        after_label=r" (?:(?:above|below)(?! (?:(?:the|an?|zero|average|normal)\b|\d))"
        r"|(?:or|and) (?:later|newer|earlier|older)|onwards?|applies|does not apply|states"
        r"|(?:was|is) released)\b",
        before_id=rf"(?:#|№|\bnr\.?|\b(?:{_NUMBERED_THING}|customer|part|item|tracking) number(?::| is)?) ?$",
        maybe_before_id=rf"\b(?:{_NUMBERED_THING}:?|numbers?:?|see|refer to|\d+(?= \()) \(?$",
        # A quantity seldom ends in a zero, or follows these words, and has no noun behind it.
        maybe_label=r"(?:\d{1,2}\.[1-9]0|(?:(?<=\bin )|(?<=\bon )|(?<=since )|(?<=subject to )"
        r"|(?<=requires ))\d{1,2}\.\d\d?)(?=[.,;:!?)]*$|[.,;:!?)] | (?:and|or|but|is|was|has|will|for|to"
        r"|in|on|of|now|yet|too|only|the|we|you|it|[a-z]+ed|adds|brings|fixes|breaks|supports|says)\b)",
        measuring=r"[$€£%]|\b(?:cost|price|pa(?:y|id)|total|sum|amount|balance|fee|tax|rate|ratio|scor|average"
        r"|weigh|charg|spen[dt]|worth|ow(?:e|ing)|r[oi]se|f[ae]ll|dropp|clos|grade|index|value|mean|measur)",
        quantities=words("total subtotal sum amount balance price cost fee tax rate score average weight ph"),
        auxiliaries=words("is was has will does can"),
        multiples={"once": 1, "twice": 2, "thrice": 3},
        times=("once", "twice", "{} times"),
        rate="{times} per {unit}",
        each=words("a an per every each"),
        unit_links=words("more working business calendar consecutive full further additional fluid"),
        units={
            "times": "times",
            "percent": "percent|per cent",
            "millimeter": "millimetre|millimetres",
            "centimeter": "centimetre|centimetres",
            "meter": "metre|metres",
            "kilometer": "kilometre|kilometres",
            "square-meter": "square metre|square metres|sq m",
            "square-kilometer": "square kilometre|square kilometres|sq km",
            "square-foot": "sq ft|sq. ft",
            "kilometer-per-hour": "kilometres per hour|kilometres an hour|kilometers an hour",
            "mile-per-hour": "miles an hour",
            "milliliter": "millilitre|millilitres",
            "liter": "litre|litres",
            "kilogram": "kilo|kilos",
            "teaspoon": "tsp",
            "tablespoon": "tbsp",
            "fahrenheit": "fahrenheit",
            "celsius": "celsius|degrees centigrade",
            "USD": "dollar|dollars|bucks",
            "GBP": "quid|pounds sterling",
        },
        false_units=words("stones"),
        unit_stems={
            "USD": r"dollar|buck|\bcents?\b|dime|nickel|penn",
            "GBP": "pound|sterling|quid|pence",
            "percent": "percent|per cent",
            "day": "day|daily",
            "year": r"year|annu|aged?|(?:\b(?:is|am|are|was|were|turn\w*)|'[ms]) \d\d?\b(?! [a-z]|[.,]\d)",
            "times": "times|fold|double|triple",
        },
        periods={"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"},
        idioms=(
            (rf"[Ee]very other (hour|day|week|month|year){_NOT_THE_REST}", r"every two \1s"),
            (
                rf"[Ee]very other (weekend|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day){_NOT_THE_REST}",
                r"every second \1",
            ),
            (rf"((?:[Oo]n|[Bb]y|before|until|after|from) the {_DAY}) (of {_SOME_MONTH})", r"\1 day \2"),
            (r"[Oo]n alternate days", "every two days"),
            (r"[Ee]very fortnight|fortnightly(?=[.,;!?]|$| (?:on|in|at|by|from|and)\b)", "every two weeks"),
            (r"(?<!half )a fortnight(?!')", "two weeks"),
            (r"(\d+) ?st(?= \d+ ?lbs?\b)", r"\1 stone"),
            (rf"(?:[Aa]n?|[Oo]ne) {_MEASURE} and a quarter{_ENDS_MEASURE}", r"1.25 \1s"),
            (rf"(?:[Aa]n?|[Oo]ne) {_MEASURE} and three[ -]quarters{_ENDS_MEASURE}", r"1.75 \1s"),
            (rf"{_MEASURE}s (and (?:a quarter|three[ -]quarters)){_ENDS_MEASURE}", r"\2 \1s"),
            (r"(\d+) and a quarter(?= [a-z]+s\b)", r"\1.25"),
            (r"(\d+) and three[ -]quarters?(?= [a-z]+s\b)", r"\1.75"),
            # Models take the "in" of inches for the preposition.
            (rf"(\d+) ?in\.?(?= {_DIMENSION}{_ENDS_MEASURE}| (?:x|by) \d)", r"\1 inches"),
            (
                rf"((?:(?:ft|feet|foot|inches x|inches by) |\dft ?|\d ?x ?)[\d.]+) ?in{_ENDS_MEASURE}",
                r"\1 inches",
            ),
            (
                rf"((?:gap|width|length|height|depth|diameter) (?:of|is) [\d.]+) ?in{_ENDS_MEASURE}",
                r"\1 inches",
            ),
            (r"(\d+)in", r"\1 inches"),
            (r"(?<![\d][.,/])1 inches", "1 inch"),
            (rf"[Bb]y(?= {_DATE_IN_DIGITS}\b)", "no later than"),  # or its stand-in is taken for who does it
            (r"(?<=\d )pcm", "per month"),
            (r"(?<=[\d%] )p\.a(?:\.(?= [a-z]|,)|(?=\.?$))", "per year"),
        ),
        before_negative=r"\b(?:to|of|at|is|was|be|and|below|above|around|about|reach\w*) minus $",
    ),
    clock=Clock(
        phrases=(
            (r"half[ -]past <hour>", 30),
            (r"(?:a )?quarter (?:past|after) <hour>", 15),
            (rf"(?:a )?quarter to <hour>{_NOT_COUNTED}", -15),
            (r"<m>(?: minutes?)? past <hour>", 0),
            (rf"<to> minutes? to <hour>{_NOT_COUNTED}", 0),
            (rf"(?:(?<=\bat )|(?<=it's )|(?<=it is ))(?=0+(?:5|10|20|25) )<to> to <hour>{_NOT_COUNTED}", 0),
            (rf"{_AFTER_AT}half <h>{_NOT_COUNTED}", 30),
            (r"<h> o'clock", 0),
            (r"(?=0*12 )<h> (?:noon|midday)", 0),
            (r"(?=0*12 )<h> midnight", -720),
            (r"<h>:<mm>", 0),
            (
                rf"{_AFTER_AT}(?=0+\d+[ -]00)<h>[ -](?=0*[1-5]\d)<m>{_NOT_COUNTED}",
                0,
            ),
            (r"<h>(?:[. ]<mm>)?(?= ?[ap]\.?m\b)", 0),
            (
                rf"{_AFTER_AT}<h>(?:[. ]<mm>)?(?= in the (?:morn|aftern|even)| at night)",
                0,
            ),
        ),
        named={"noon": 12, "midday": 12, "midnight": 0},
        before_noon=r" ?a\.m\.?| ?am\b| in the morning",
        after_noon=r" ?p\.m\.?| ?pm\b| in the (?:afternoon|evening)",
        at_night=" at night",
        dotted=r"\b(?:(?:at|until|till|before|after) (?:[01]?\d|2[0-4])\.[0-5][05]"
        r"|(?:by|from|between) (?:[01]?\d|2[0-4])\.(?:00|30))$",
        has_24_hours=False,
        spoken={15: "a quarter past {hour}", 30: "half past {hour}", 45: "a quarter to {next}"},
        hours=(
            *("one", "two", "three", "four", "five", "six"),
            *("seven", "eight", "nine", "ten", "eleven", "twelve"),
        ),
        date_in_words="{d} {month} {y}",
        spelled_day=rf"(?<=\b[Tt]he )[a-z-]+ of (?:{_MONTH})\b(?!'s)",
        on_weekday="on {}",
        before_month=words("in of until till since by from to before after last next early late mid"),
        before_weekday=words("on until till by next last this every"),
        ambiguous=words("may march august april june"),
        abbreviations={"tues": "tuesday", "thur": "thursday", "thurs": "thursday", "sept": "september"},
    ),
    inflection=Inflection(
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
    names=Names(
        titles=words("mr mrs ms miss mx dr prof"),
        offices=words("president chairman chair speaker secretary prime minister commissioner mayor justice"),
        determiners=words("the a an this that your our their any each"),
        addressees=words(
            "sir madam customer client guest member user reader subscriber tenant resident landlord "
            "neighbour neighbor parent guardian student teacher professor doctor patient applicant "
            "candidate employee staff colleague team manager editor partner supplier shareholder friend "
            "family mum mom dad mother father grandma grandpa aunt uncle everyone everybody world diary "
            "valued hiring support owner visitor"
        ),
        endings=words("ltd inc llc llp plc gmbh corp lane road street avenue"),
        given=words(
            "amber angel baker basil bill bob brook buck bud carol chase chip chuck cliff crystal daisy "
            "dale dawn dean dick don drew earl faith frank gene ginger grace grant guy harry hazel heather "
            "holly hope hunter iris ivy jack jade jay jean john joy lance lily mark mason matt max miles "
            "nick olive pat pearl penny pierce poppy ray reed rich rob robin rocky rod rose ruby rusty "
            "sandy scarlet sue tom victor violet wade will willow woody"
        ),
        before_person=r"\b(?:[Mm]y|[Oo]ur|[Hh]is|[Hh]er|[Yy]our) "
        r"(?:name is|friend|colleague|son|daughter|wife|husband|brother|sister|boss),? $",
        after_person=r" (?:will|said|says|asked|told|called|wrote|wants|thinks|and I)\b",
        honoured=words("saint st king queen pope prince princess emperor lake"),
        headings=words(
            "note notes warning caution danger important attention notice tip hint example error update "
            "question answer subject from to date time place name address phone email price total status "
            "summary result problem solution action decision description reason source step input output "
            "before after pros cons required optional default breaking news"
        ),
        citation_words="and",
    ),
    negation=(
        r"not(?! (?:only|just|least|to mention)\b)(?<!or not)|\w+n't|cannot|never|nobody|nothing|none"
        r"|nowhere|neither"
        r"|no(?=[ -][a-z])(?! (?:doubt|matter|later|sooner|less|fewer|(?:more|\w+er) than|wonder)\b)"
    ),
    implied_negation=(
        r"no|not|nor|non\w*|without|un(?!der|i[tovqf])\w{3,}|\w+less|dis\w{4,}|mis\w+|fail\w*|lack\w*"
        r"|i(?:n|m|l|r)\w+(?:ble|bly|ate|ent|ant|al|ct|id|ive|ete|ity)|refus\w+|den(?:y|ie[sd])|hardly"
        r"|barely|scarcely|few|little|only|stop\w*|ceas\w+|free|out|off|ban\w*|prohibit\w*|forbid\w*"
        r"|avoid\w*|prevent\w*|yet|until|rather|instead|except\w*|exclu\w+|absen\w+|ignor\w+|wrong\w*|far"
        r"|ever|any\w*|regardless|declin\w+|reject\w*|remain\w*|whatever|keep|over|doubt\w*|against|short"
        r"|poor\w*|zero|still|rare\w*|devoid|deficient|seldom|remember|(?:make|be) sure|at (?:least|most)"
    ),
    senses={
        "included": r"includ(?:e[sd]?|ing)|inclusive",
        "excluded": r"exclud(?:e[sd]?|ing)|exclusive of",
        "before": r"before|prior to|ago|earlier",
        "after": r"after|afterwards|later|following",
        "left": r"left",
        "right": r"right",
        "more": r"more|(?:over|above)(?= [^a-z])|at least|minimum",
        "less": r"less|fewer|(?:under|below)(?= [^a-z])|at most|maximum",
        "open": r"open(?:s|ed|ing)?",
        "closed": r"clos(?:e[sd]?|ing)|shut",
        "rise": r"increas\w+|ris(?:es?|en|ing)|rose|rais\w+",
        "fall": r"decreas\w+|f[ae]ll(?:s|en|ing)?|drop(?:s|ped)?|reduc\w+|lower\w*",
        "buy": r"buy\w*|bought|purchas\w+",
        "sell": r"sell\w*|sold|sales?",
        "allowed": r"allow\w*|permit(?:s|ted)",
        "forbidden": r"forbid\w*|prohibit\w*|banned",
        "accepted": r"accept\w*|approv\w+",
        "rejected": r"reject\w*|refus\w+|declined|denied",
        "on": r"(?:turn|switch)\w* (?:\w+ ){0,2}on|enabl\w+|activat\w+|(?:sign|log)\w* in",
        "off": r"(?:turn|switch)\w* (?:\w+ ){0,2}off|disabl\w+|deactivat\w+|(?:sign|log)\w* out",
        "tenant": r"tenants?|lessees?",
        "landlord": r"landlords?|lessors?",
        "half": r"half",
        "in_two_days": r"day after tomorrow",
        "two_days_ago": r"day before yesterday",
        "tomorrow": r"tomorrow",
        "yesterday": r"yesterday|last night",
    },
    sure_qualifiers={
        "at_least": rf"at least(?= {_AMOUNT})",
        "at_most": rf"at most(?= {_AMOUNT})",
        "deadline": r"(?<=\w )by (?:noon|midday|midnight|\d\d?(?:[:.]\d\d)? ?[ap]\.?m|\w+ o'clock)"
        rf"|no later than(?= {_DATE_IN_DIGITS})",
        "stop": r"(?<!the )(?<!\ba )(?<!bus )(?<!-)stop (?!during|\w*thing)\w{2,}ing",
    },
)
