"""Spanish."""

from inkhorn.languages.language import Clock, Inflection, Language, Names, Numbers, words

SPANISH = Language(
    "es",
    own_function_words=words("está están muy pero una para por también usted dónde cuando más"),
    shared_function_words=words("el la los las de del un es que en se su con hay"),
    abbreviations=words("sr sra srta sres dña dra avda núm pág"),
    conjunctions=("pero", "porque", "aunque"),
    numbers=Numbers(
        minus="menos",
        point="coma",
        id_labels=r"(?:n\.?[°º]|núm\.?|número)(?: de (?:cliente|cuenta|expediente|póliza|factura"
        r"|pedido|teléfono|serie"
        r"|contrato|afiliación|referencia|iva))?|dni|ni[ef]|cif|ru[ct]|ref|teléfono|tfno|móvil",
        id_links="es el|es",
        after_price="por|cada",
        range_words=words("a o y - –"),
        between="entre",
        and_a_half=r" y medi[oa]\b",
        scales={"docena": 12, "docenas": 12, "ciento": 100},
        ambiguous=words("cero cuarto cuartos tercero tercera terceros"),
        implied={"ambos": (2,), "ambas": (2,), "doble": (2,), "par": (2,), "triple": (3,), "cuádruple": (4,)}
        | {"década": (10,), "decena": (10,), "veintena": (20,), "treintena": (30,), "centenar": (100,)},
        times=("una vez", "dos veces", "{} veces"),
        unit_links=words("de"),
        units={"times": "vez|veces", "percent": "por ciento", "USD": "dólar|dólares"},
        unit_stems={"times": "vez|veces|doble", "day": "d[ií]a", "month": "mes|mensual", "year": "año|anual"}
        | {"USD": "dólar", "GBP": "libra"},
    ),
    clock=Clock(
        phrases=((r"<h>:<mm>", 0), (r"(?:(?<=las )|(?<=a la ))<h>(?:\.<mm>)?", 0)),
        named={"mediodía": 12, "medianoche": 0},
        before_noon=r" de la (?:mañana|madrugada)\b| ?a\. ?m\.?",
        after_noon=r" de la tarde\b| ?p\. ?m\.?",
        at_night=r" de la noche\b",
        date_in_words="{d} de {month} de {y}",
        on_weekday="el {}",
    ),
    inflection=Inflection(singulars=((r"(?<=\w[aeiou])s$", ""), (r"(?<=\w[dlrn])es$", ""), ("ones$", "ón"))),
    names=Names(
        determiners=words("el la los las su tu"),
        addressees=words("señor señora señores cliente amigo amiga mamá papá servicio recursos equipo"),
        address=r"(?:[Cc]alle|[Aa]venida|Avda\.|[Pp]aseo|[Pp]laza) (?:(?:del?|las?|los) )*"
        r"[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)?,? \d{1,3}(?![\w%]|[.,:]\d| [a-zà-ÿ]{4})",
    ),
    doubles_negation=True,
    negation=r"no(?! (?:s[oó]lo|solamente|obstante|menos)\b|[^.;]*\bsino\b)(?= )"
    r"|nunca|jamás|nadie|ning[uú]n[oa]?|tampoco",
    implied_negation=r"no|ni|nada|sin|i[nm]\w+|des\w+|prohib\w+|falta\w*"
    r"|poc[oa]s?|apenas|evit\w+|carec\w+|s[oó]lo|ignor\w+|dej\w+ de|il[ei]\w+|irr\w+"
    r"|al menos|escas\w+|exclu\w+|ausen\w+|rechaz\w+|neg(?:ó|ar\w*|ad\w+)|nieg\w+|difícil\w*|recuerd\w+",
    false_friends={
        "embarazadas?": "embarrassed",
        "constipad[oa]s?": "constipated",
        "éxitos?": "exits?",
        "carpetas?": "carpets?",
        "librerías?": "librar(?:y|ies)",
        "actual(?:es|mente)?": "actual(?:ly)?",
        "fábricas?": "fabrics?",
        "preservativos?": "preservatives?",
        "decepción": "deception",
        "ropa": "ropes?",
        "importes?": "imports?",
        "sopa": "soap",
    },
    incoming={
        "estimad[oa]s señor[ea]s|muy señores míos": "Dear Sir or Madam",
        "estimado (?:señor|sr\\.) {}": "Dear Mr {}",
        "estimada (?:señora|sra\\.) {}": "Dear Ms {}",
        "(?:estimad|querid)[oa] {}": "Dear {}",
        "atentamente|(?:un )?(?:cordial )?saludos?(?: cordiale?s?)?": "Kind regards",
    },
)
