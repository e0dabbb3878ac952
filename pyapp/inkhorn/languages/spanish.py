"""Spanish."""

from inkhorn.languages.language import Clock, Language, Numbers, words

SPANISH = Language(
    "es",
    own_function_words=words("está están muy pero una para por también usted dónde cuando más"),
    shared_function_words=words("el la los las de del un es que en se su con hay"),
    conjunctions=("pero", "porque", "aunque"),
    numbers=Numbers(
        minus="menos",
        point="coma",
        range_words=words("a o y - –"),
        between="entre",
        and_a_half=r" y medi[oa]\b",
        scales={"docena": 12, "ciento": 100},
        ambiguous=words("cero cuarto cuartos"),
        implied=dict.fromkeys(words("ambos ambas doble"), (2,)),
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
        on_weekday="el {}",
    ),
    negation=r"no(?! s[oó]lo\b)(?= )|nunca|jamás|nadie|ning[uú]n[oa]?|tampoco",
    implied_negation=r"no|ni|nada|sin|i[nm]\w+|des\w+|prohib\w+|falta\w*",
)
