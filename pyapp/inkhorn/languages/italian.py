"""Italian."""

from inkhorn.languages.language import Clock, Language, Names, Numbers, words

ITALIAN = Language(
    "it",
    own_function_words=words("che gli della sono molto anche questo questa una più nel alla perché"),
    shared_function_words=words("il la le di del un non si da per con"),
    abbreviations=words("sig sigg sig.ra dott dott.ssa avv ing"),
    conjunctions=("ma", "perché"),
    numbers=Numbers(
        minus="meno",
        point="virgola",
        id_labels=r"(?:n[°º]|nr?\.|numero)(?: (?:di )?(?:cliente|conto|pratica|polizza|fattura"
        r"|ordine|telefono|serie"
        r"|contratto|protocollo|verde))?|p(?:artita |\. ?)iva|codice (?:fiscale|cliente)|rif|telefono|cell",
        id_links="è il|è",
        after_price="al|per|ciascun[oa]",
        joiners=words("e"),
        range_words=words("a o e - –"),
        between="tra",
        and_a_half=r" e mezz[oa]\b",
        scales={"dozzina": 12, "dozzine": 12, "cent": 100},
        ambiguous=words("sei venti zero"),
        implied=dict.fromkeys(words("entrambi entrambe doppio paio coppia"), (2,))
        | {"sedicenne": (16,), "diciottenne": (18,), "ventenne": (20,), "trentenne": (30,), "triplo": (3,)}
        | {"decina": (10,), "decennio": (10,), "ventina": (20,), "trentina": (30,), "centinaio": (100,)},
        compounds=True,
        times=("una volta", "due volte", "{} volte"),
        unit_links=words("di"),
        units={"times": "volta|volte", "percent": "per cento", "USD": "dollaro|dollari"},
        unit_stems={"times": "volt|doppi", "day": "giorn|quotidian", "month": "mes|mensil", "year": "[ae]nn"}
        | {"USD": "dollar", "GBP": "sterlin", "pound": "libbr|sterlin"},
    ),
    clock=Clock(
        phrases=((r"<h>:<mm>", 0), (r"(?:(?<=alle )|(?<=ore ))<h>(?:\.<mm>)?", 0)),
        named={"mezzogiorno": 12, "mezzanotte": 0},
        before_noon=r" (?:del mattino|di mattina)\b",
        after_noon=r" (?:del pomeriggio|di sera)\b",
        at_night=r" di notte\b",
        date_in_words="{d} {month} {y}",
    ),
    doubles_negation=True,
    negation=r"non(?! (?:solo|soltanto|appena)\b)|nessun[oa]?|niente",
    implied_negation=r"no|non|né|mai|nulla|senza|i[nm]\w+|vietat\w+|manca\w*"
    r"|poc[oa]|poch[ie]|evit\w+|priv[oaie]|sol[oa]|ignor\w+|ille\w+|irr\w+|neanche|nemmeno|neppure"
    r"|almeno|dis\w{4,}|scars\w+|imped\w+|esclu\w+"
    r"|assen\w+|rifiut\w+|neg(?:a|are|at\w+)|difficil\w+|ricord\w+",
    names=Names(determiners=words("il la"), addressees=words("cliente servizio ufficio risorse")),
    incoming={
        "(?:gentili|egregi) signori": "Dear Sir or Madam",
        "(?:gentile|egregio) (?:signor|sig\\.) {}": "Dear Mr {}",
        "(?:gentile|egregia) (?:signora|sig\\.ra) {}": "Dear Ms {}",
        "(?:cordiali|distinti) saluti": "Kind regards",
    },
)
