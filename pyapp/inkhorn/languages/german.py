"""German."""

from inkhorn.languages.language import Clock, Inflection, Language, Names, Numbers, words


def _declined(*stems: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(f"{stem}{end} " for end in ("", "e", "en", "em", "er", "es")) for stem in stems)


GERMAN = Language(
    "de",
    own_function_words=words(
        "und ist nicht ein eine einen einem einer ich wir sie sind wird werden wurde mit für auf auch "
        "sich dass sehr aber oder bitte haben nach bei wie ihr ihre"
    ),
    shared_function_words=words("der die das den dem des es zu von im um am"),
    first_words=words(
        "ab als an aus außerdem bis da damit danach dann diese dieser dieses dort du durch er falls hier "
        "ihnen in leider man nun ohne seit so sollten über unser unsere vielen vor wenn zum zur"
    ),
    abbreviations=words(
        "abs abt anl az bspw fa fam fr geb gem hr hrn inkl exkl zzgl abzgl lt str tel ziff dipl "
        "ca bzw vgl ggf evtl nr sog z.b d.h u.a i.a i.v"
    ),
    conjunctions=("aber", "weil", "obwohl", "denn", "sondern"),
    rare_letters=(
        (r"(?<!\w)_(?=l(?!t)|ff|st(?!h)|ko|kum|d[en]|sen?\b|rt|fen)", "Ö"),
        (r"(?<!\w)_(?=[a-zß]{2})", "Ä"),
    ),
    numbers=Numbers(
        minus="minus",
        ordinal="{}.",
        point="komma",
        id_labels=r"[\w.-]{0,40}(?:nummer|nr|-id)|(?:akten|geschäfts|kassen|unser |ihr )zeichen"
        r"|az|gz|ust\.?-?id|uid"
        r"|blz|bankleitzahl|kto|konto(?=:? \d+ \d)|telefon|telefax|mobil|hr[ab]",
        id_links="lautet|ist",
        after_price="pro|je|für|im|am|an|bezahl\\w+|gekostet",
        joiners=words("und"),
        range_words=words("bis oder und - –"),
        between="zwischen",
        and_a_half=r" ?(?:und )?einhalb\b",
        scales={"dutzend": 12, "mio": 10**6, "mrd": 10**9},
        spellings={"zwo": 2},
        ambiguous=words("null acht achte achten achter achtes"),
        implied={
            **dict.fromkeys(words("beide beiden beider beides paar doppelt doppelte doppelten"), (2,)),
            **dict.fromkeys(words("jahrzehnt jahrzehnts"), (10,)),
            **dict.fromkeys(words("einzige einzigen einziger einziges erstmals"), (1,)),
            "drittel": (3,),
        },
        compounds=True,
        multiples={"einmal": 1},
        times=("einmal", "zweimal", "{}-mal"),
        each=words("pro je jeden jede jedes"),
        units={
            "times": "mal",
            "percent": "prozent",
            "meter": "metern",
            "kilometer": "kilometern",
            "square-meter": "quadratmetern|qm",
            "kilometer-per-hour": "stundenkilometer|stundenkilometern",
            "kilogram": "kilo",
            "liter": "litern",
            "day": "tagen",
            "month": "monaten",
            "year": "jahren",
            "USD": "dollar",
            "GBP": "pfund sterling",
        },
        unit_stems={
            "times": r"mal|fach|doppel",
            "percent": "prozent",
            "second": r"sek",
            "minute": r"min",
            "hour": r"st[uü]nd|\bstd\b|\d ?h\b|uhr",
            "day": "t[aä]g",
            "week": "w[oö]ch",
            "year": r"j[aä]hr|alter|p\. ?a\.",
            "USD": "dollar",
            "GBP": "pfund",
        },
        periods={"stündlich": "hour", "täglich": "day", "wöchentlich": "week", "monatlich": "month"}
        | {"jährlich": "year"},
        idioms=(
            (r"(?<=\d),[-–]{1,2}", ""),  # "50,– €"
            (r"[Aa]nderthalb|[Ee]ineinhalb", "1,5"),
            (r"(\d)(?: ?x|-?mal)(?= (?:täglich|wöchentlich|monatlich|jährlich|pro|am|im)\b)", r"\1 Mal"),
            (r"tgl\.", "täglich"),
            (r"mtl\.", "monatlich"),
        ),
    ),
    clock=Clock(
        phrases=(
            (r"<m> nach halb <h>(?: uhr)?", -30),
            (r"<to> vor halb <h>(?: uhr)?", -30),
            (r"halb <h>(?: uhr)?", -30),
            (r"(?:dreiviertel|0*3 viertel) (?!00001)<h>(?: uhr)?", -15),  # not "drei Viertel einer Tasse"
            (r"viertel nach <h>(?: uhr)?", 15),
            (r"viertel vor <h>(?: uhr)?", -15),
            (r"(?<=um )<m> nach <h>", 0),
            (r"(?<=um )<to> vor <h>", 0),
            (r"<h> uhr (?=\d\d(?:[ ,.]|$))<mm>(?! ?(?:[%€]|euro|min))", 0),
            (r"<h>(?:[:.]<mm>)?(?= ?(?:bis|und|oder|[-–]) ?\d+(?:[:.]\d\d)? ?uhr)", 0),
            (r"<h>(?:[:.]<mm>)? ?uhr", 0),
            (r"<h>[:h]<mm>", 0),
        ),
        named={"mittag": 12, "mittags": 12, "mittagszeit": 12, "mitternacht": 0},
        before_noon=r" (?:morgens|früh|vormittags|am (?:morgen|vormittag))\b",
        after_noon=r" (?:nachmittags|abends|am (?:nachmittag|abend))\b",
        at_night=r" (?:nachts|in der nacht)\b",
        misleading=r"halb |viertel|\d\.\d\d|uhr \d|(?:1[3-9]|2\d) ?uhr",
        written="{h}:{m:02} Uhr",
        spoken={0: "{h} Uhr", 15: "Viertel nach {hour}", 30: "halb {next}", 45: "Viertel vor {next}"},
        hours=(
            *("eins", "zwei", "drei", "vier", "fünf", "sechs"),
            *("sieben", "acht", "neun", "zehn", "elf", "zwölf"),
        ),
        date_in_words="{d}. {month} {y}",
        dateline=r"(?P<place>[A-ZÄÖÜ][\w-]+(?: (?:am|im|an der) [A-Z]\w+)?, )?"
        r"(?:den )?(?P<date>\d[\w. ]+\d{4})",
        yearless_date=r"\b(?:am|zum|vom|bis|ab|de[nm]|seit) "
        r"(0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[0-2])\.(?! ?\d{4}|\d)",
        on_weekday="am {}",
        abbreviations={"sonnabend": "samstag", "jänner": "januar"},
    ),
    inflection=Inflection(
        singulars=(
            (r"(?<=ung|eit|aft|ion|tät|ent|ist)en$", ""),
            (r"(?<=\w{3}e)n$", ""),
            (r"(?<=in)nen$", ""),
        ),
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
    names=Names(
        titles=words("dr prof herr herrn frau"),
        offices=words(
            "präsident präsidentin vorsitzender vorsitzende minister ministerin doktor professor dr"
        ),
        determiners=words("der die dem den einer eine meiner meine seiner seine ihrer ihre"),
        address=r"(?:[A-ZÄÖÜ][\w-]+(?:stra(?:ß|ss)e|str\.?|weg|platz|pl\.|gasse|allee|damm|ufer)"
        r"|[A-ZÄÖÜ][\w-]+(?:er |-)(?:Stra(?:ß|ss)e|Str\.?|Weg|Platz|Pl\.|Allee))"
        r"(?: |(?<=\.))\d{1,3}[a-z]?"
        r"(?![\w%]|[.,:]\d| ?(?:k?m|Meter|Kilo|Min))"
        r"|[A-ZÄÖÜ][\w-]{3,}(?<![Ii]ndu)(?:s|-S)tr\.(?= [a-zäöü]|,)",
        addressees=words(
            "kunde kundin kunden kollege kollegin kollegen mieter mieterin eltern gäste freunde leute team "
            "familie mama papa oma opa grüße präsident präsidentin doktor professor mitglieder nachbarn"
        ),
        citation_words="und",
    ),
    negation=(
        r"nicht(?! (?:nur|zuletzt)\b)(?<!oder nicht)|nichts|kein(?:e[mnrs]?|s|erlei|esfalls|eswegs)?|nie"
        r"|niemals|niemand(?:e[mn])?|nirgend\w+|weder"
    ),
    implied_negation=(
        r"nicht\w*|nein|ohne|un(?!d\b|s\b|ser|ter)\w{3,}|\w+los\w{0,3}|\w*frei\w{0,2}|kaum|nur|erst"
        r"|verbot\w*|untersag\w+|fehl\w+|mangel\w*|(?:ver)?weiger\w+|versäum\w+|\w*scheiter\w+|wenig\w*"
        r"|außer\w*|ausgeschlossen|miss\w+|falsch\w*|ablehn\w+|abgelehnt|vermeid\w+|egal|statt|anstatt"
        r"|spätestens|höchstens"
    ),
    senses={
        "included": r"inklusive|inkl|einschließlich|inbegriffen|enth[aä]lt\w*|beinhalt\w+|umfass\w+"
        r"|gehör\w+|zähl\w+",
        "excluded": (
            r"exklusive|exkl|ohne|zuzüglich|zzgl|ausgeschlossen|ausgenommen|ausschlie\w+|außer|nicht|aus"
        ),
        "before": r"vor|bevor|vorher\w*|zuvor|früher\w*|ehe|bis",
        "after": r"nach|nachdem|danach|später\w*|anschließend|folgend\w*",
        "left": r"link(?:s|e[mnrs]?)",
        "right": r"recht(?:s|e[mnrs]?)",
        "more": r"mehr|über|(?:zu)?mindest\w*|\w+er als|weiter\w*",
        "less": r"weniger|unter|höchst\w+|maximal\w*",
        "open": r"\w*öffn\w+|offen\w{0,2}",
        "closed": r"geschlossen\w*|schlie(?:ß|ss)\w+|schloss\w*",
        "rise": r"\w*steig\w+|\w*stieg\w*|erhöh\w+|zunahme|zugenommen",
        "fall": (
            r"sink\w+|sank\w*|gesunken|\w*senk\w+"
            r"|f[aä]ll(?:t|en)(?! (?:es|leicht|schwer|auf)\b)|fiel\w*|gefallen|reduzier\w+|verringer\w+"
        ),
        "buy": r"(?:ge|ein)?k[aä]uf\w*",
        "sell": r"\w*verk[aä]uf\w*",
        "allowed": r"erlaub\w+|gestatte\w+|zulässig",
        "forbidden": r"verbot\w*|verbiet\w+|untersag\w+",
        "accepted": r"akzeptier\w+|angenommen|genehmig\w+",
        "rejected": r"abgelehnt|ablehn\w+|lehnt\w*|verweiger\w+",
        "on": (
            r"ein(?:ge|zu)?schalt\w+|aktivier\w+|an(?:ge|zu)?meld\w+"
            r"|(?:schalte|melde)\w* .*\b(?:ein|an)(?!.\w)"
        ),
        "off": (
            r"a(?:us|b)(?:ge|zu)?(?:schalt|meld)\w+|deaktivier\w+|(?:schalte|melde)\w* .*\b(?:aus|ab)(?!.\w)"
        ),
        "tenant": r"mieter\w*|pächter\w*",
        "landlord": r"vermieter\w*|verpächter\w*",
        "half": r"(?!des|wes|inner|außer|ober|unter)\w*(?:halb|h[aä]l[fb]t)\w*",
        "in_two_days": r"übermorgen",
        "two_days_ago": r"vorgest(?:ern|rig\w+)",
        "tomorrow": r"(?<!guten )(?<!heute )(?<!am )(?<!jeden )(?<!nächsten )(?<!frühen )"
        r"(?<!diesen )morgen|morgig\w+",
        "yesterday": r"gestern|gestrig\w+|(?:letzte|vergangene)n? (?:nacht|abend)",
    },
    qualifiers={
        "at_least": r"\w*mindest\w*|wenigstens|minim\w+|mind|spätestens|ab|mehr|nicht (?:weniger|unter)",
        "at_most": r"höchst\w+|maxim\w+|max|bis|nicht (?:mehr|länger|über)",
        "deadline": r"bis|spätestens|vor|schon|bereits",
        "stop": r"\w*(?:hör|stopp|beend|br[eio]ch|hinder|verzicht|unterlass|unterbind)\w*|mehr|länger|schluss"
        r"|ende|einhalt|ab(?:ge|zu)?setz\w+|ein(?:ge|zu)?stell\w+|setz\w+ .*\bab|stell\w+ .*\bein",
    },
    sure_senses={
        "included": r"inklusive|inkl|einschließlich|inbegriffen|enth[aä]lt\w*",
        "excluded": r"exklusive|exkl|zuzüglich|zzgl|ausgeschlossen|ausgenommen",
        "before": r"vor(?! (?:allem|ort)\b)(?= )|bevor|vorher|zuvor",
        "more": r"mehr als|über(?= \W)|mindestens",
        "less": r"weniger|unter(?= \W)|höchstens|maximal",
        "half": r"halb(?:e[mnrs]?|tags)?|hälften?",
    },
    false_friends={
        "(?:miet)?kaution(?:en)?": "cautions?",
        "provision(?:en)?": "provisions?",
        "renten?": "rents?",
        "gift(?:e|es)?": "gifts?",
        "eventuell(?:e[mnrs]?)?": "eventual(?:ly)?",
        "aktuell(?:e[mnrs]?)?": "actual(?:ly)?",
        "fabrik(?:en)?": "fabrics?",
        "gymnasi(?:um|en)": "gyms?",
        "rezept(?:e|s)?": "receipts?",
        "konkurrenz": "concurrence",
        "prospekt(?:e|s)?": "prospects?",
        "mappen?": "maps?",
        "handys?": "handy",
        "spende[nt]?": "spen[dt]s?",
        "chef(?:in|s)?": "chefs?",
        "brief(?:e|es|s)?": "briefs?",
    },
    greetings={
        "kind regards|best regards|regards|with kind regards|yours sincerely|sincerely|sincerely yours"
        "|yours faithfully|yours truly": "Mit freundlichen Grüßen",
        "best wishes|warm regards|warmest regards|with best wishes": "Herzliche Grüße",
        "all the best": "Alles Gute",
        "dear sir or madam|dear sir/madam|dear sirs|to whom it may concern": "Sehr geehrte Damen und Herren",
        "dear mr {}": "Sehr geehrter Herr {}",
        "dear ms {}|dear mrs {}|dear miss {}": "Sehr geehrte Frau {}",
        "dear dr {}": "Guten Tag Dr. {}",
        "dear {}": "Guten Tag {}",
        "hi {}|hello {}": "Hallo {}",
        "dear customer": "Sehr geehrte Kundin, sehr geehrter Kunde",
        "dear colleagues": "Liebe Kolleginnen und Kollegen",
        "hello everyone|hi everyone|hi all|dear all": "Hallo zusammen",
        "hi|hi there": "Hallo",
        "good afternoon": "Guten Tag",
        "good night": "Gute Nacht",
        "goodbye": "Auf Wiedersehen",
        "bye": "Tschüss",
        "see you soon": "Bis bald",
        "see you later": "Bis später",
        "see you tomorrow": "Bis morgen",
        "take care": "Machen Sie es gut",
        "have a nice day": "Einen schönen Tag noch",
        "thanks": "Danke",
        "many thanks|thanks a lot": "Vielen Dank",
        "thanks in advance|thank you in advance": "Vielen Dank im Voraus",
        "you're welcome|you are welcome": "Gern geschehen",
        "excuse me|sorry": "Entschuldigung",
        "congratulations": "Herzlichen Glückwunsch",
        "happy birthday": "Alles Gute zum Geburtstag",
        "get well soon": "Gute Besserung",
        "good luck": "Viel Glück",
    },
    incoming={
        "sehr geehrte damen und herren": "Dear Sir or Madam",
        "(?:sehr geehrter? |lieber? |guten tag,? )(?:herr|frau) dr\\. {}": "Dear Dr {}",
        "(?:sehr geehrter|lieber|guten tag,?) herr {}": "Dear Mr {}",
        "(?:sehr geehrte|liebe|guten tag,?) frau {}": "Dear Ms {}",
        "(?:(?:, )?(?:sehr geehrte|liebe)r? kund(?:in|e)){1,2}": "Dear customer",
        "(?:mit )?(?:freundliche|beste)[nm]? gr(?:ü|ue|u)(?:ß|ss)(?:en?)?|mfg|gruß": "Kind regards",
        "(?:mit )?(?:viele|liebe|herzliche|schöne)[nm]? gr(?:ü|ue|u)(?:ß|ss)(?:en?)?": "Best wishes",
        "hochachtungsvoll": "Yours faithfully",
        "guten tag|hallo|grüß gott|grüezi": "Hello",
        "vielen dank im voraus": "Thank you in advance",
        "(?:hallo|guten tag),? {}": "Hello {}",
        "lieber? {}": "Dear {}",
    },
    buttons={
        "ok": "OK",
        "yes": "Ja",
        "no": "Nein",
        "cancel": "Abbrechen",
        "save": "Speichern",
        "save as": "Speichern unter",
        "delete": "Löschen",
        "remove": "Entfernen",
        "add": "Hinzufügen",
        "edit": "Bearbeiten",
        "close": "Schließen",
        "back": "Zurück",
        "next|continue": "Weiter",
        "skip": "Überspringen",
        "done": "Fertig",
        "apply": "Übernehmen",
        "confirm": "Bestätigen",
        "submit": "Absenden",
        "send": "Senden",
        "reply": "Antworten",
        "search": "Suchen",
        "copy": "Kopieren",
        "cut": "Ausschneiden",
        "paste": "Einfügen",
        "undo": "Rückgängig",
        "redo": "Wiederholen",
        "print": "Drucken",
        "download": "Herunterladen",
        "upload": "Hochladen",
        "refresh": "Aktualisieren",
        "reset": "Zurücksetzen",
        "retry|try again": "Erneut versuchen",
        "select all": "Alle auswählen",
        "settings": "Einstellungen",
        "help": "Hilfe",
        "quit": "Beenden",
        "sign in|log in|login": "Anmelden",
        "sign out|log out|logout|log off": "Abmelden",
        "sign up": "Registrieren",
        "subscribe": "Abonnieren",
        "unsubscribe": "Abbestellen",
        "remember me": "Angemeldet bleiben",
        "learn more": "Mehr erfahren",
        "read more": "Weiterlesen",
        "contact us": "Kontakt",
        "add to cart|add to basket": "In den Warenkorb",
        "buy now": "Jetzt kaufen",
        "sold out": "Ausverkauft",
        "in stock": "Auf Lager",
        "out of stock": "Nicht auf Lager",
    },
)
