"""What HTML's elements are, as far as prose is concerned. One that is not named here ends a passage."""


def _names(names: str) -> tuple[str, ...]:
    return tuple(names.split())


VOID = frozenset(
    _names("area base basefont br col embed frame hr img input link meta param source track wbr")
)
RAW_TEXT = frozenset(_names("script style textarea title xmp plaintext"))
FOREIGN = frozenset(_names("svg math"))
# These take the place of a word, and are carried whole.
PIECES = frozenset(_names("code kbd samp var tt math img picture svg"))
# A sentence runs across these.
INLINE = PIECES | frozenset(
    _names(
        "a abbr acronym b bdi bdo big cite data del dfn em font i ins mark nobr q rb rp rt ruby s small span "
        "strike strong sub sup time u wbr tspan o:p"
    )
)
# Their text is no prose.
CODE = frozenset(_names("script style code kbd samp var tt math xml"))
# Their text may be prose, but has to stay as it is.
VERBATIM = {
    **dict.fromkeys(_names("pre xmp plaintext listing"), "preformatted text"),
    **dict.fromkeys(_names("rt rp"), "the readings above ruby text"),
    "textarea": "the text in a form's field, which the form sends",
}
PROSE_ATTRIBUTES = frozenset(
    _names(
        "alt title placeholder aria-label aria-description aria-placeholder aria-roledescription "
        "aria-valuetext"
    )
)
OWN_PROSE_ATTRIBUTE = {
    **dict.fromkeys(_names("option optgroup track"), "label"),
    "th": "abbr",
    "table": "summary",
}
PROSE_META = frozenset(
    _names(
        "description keywords og:title og:description og:image:alt twitter:title twitter:description "
        "twitter:image:alt"
    )
)

# An end tag does not reach out of these.
SCOPES = _names("table td th caption template object foreignobject")
_PARAGRAPH = (("p",), (*SCOPES, "button"))
_CELL = (_names("td th caption"), ("table",))
_ROW = (("tr",), ("table",))
_OPTION = (("option",), ("select", "datalist"))
_BLOCKS = _names(
    "address article aside blockquote center details dialog div dl fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hgroup hr main menu nav ol p pre section summary table ul"
)
# For a start tag, the open elements that it ends, each with those that it does not reach out of.
ENDED_BY: dict[str, tuple[tuple[tuple[str, ...], tuple[str, ...]], ...]] = {
    **dict.fromkeys(_BLOCKS, (_PARAGRAPH,)),
    **dict.fromkeys(("dt", "dd"), ((("dt", "dd"), (*SCOPES, "dl")), _PARAGRAPH)),
    **dict.fromkeys(("td", "th"), (_CELL,)),
    **dict.fromkeys(("thead", "tbody", "tfoot"), (_CELL, _ROW, (("thead", "tbody", "tfoot"), ("table",)))),
    **dict.fromkeys(("rt", "rp", "rb"), ((("rt", "rp", "rb"), ("ruby",)),)),
    "li": ((("li",), (*SCOPES, "ul", "ol", "menu")), _PARAGRAPH),
    "tr": (_CELL, _ROW),
    "option": (_OPTION,),
    "optgroup": (_OPTION, (("optgroup",), ("select",))),
    "a": ((("a",), (*SCOPES, *_BLOCKS)),),
    "body": ((("head",), ()),),
}
