"""The values of `format`, each as a pattern for the usual way to write it, which strict validators accept."""

_YEAR = r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"
_BY_FOUR = "(?:0[48]|[2468][048]|[13579][26])"
_DAY = r"(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
_DATE = rf"(?:{_YEAR}-{_DAY}|(?:\d\d{_BY_FOUR}|{_BY_FOUR}00)-02-29)"
_CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d"
_TIME = rf"{_CLOCK}:[0-5]\d(?:\.\d{{1,9}})?(?:Z|[-+]{_CLOCK})"
_HOURS = r"T(?:#H(?:#M(?:#S)?)?|#M(?:#S)?|#S)"
_DURATION = rf"P(?:(?:#Y(?:#M(?:#D)?)?|#M(?:#D)?|#D)(?:{_HOURS})?|{_HOURS}|#W)".replace("#", r"\d{1,9}")

_LABEL = "[A-Za-z0-9](?:-?[A-Za-z0-9]){0,30}"
_TOP_LABEL = "[A-Za-z](?:-?[A-Za-z0-9]){1,30}"
_HOST = rf"(?:{_LABEL}\.)*{_TOP_LABEL}"
_EMAIL = rf"[\w%+'-](?:\.?[\w%+'-]){{0,31}}@(?:{_LABEL}\.)+[A-Za-z]{{2,24}}"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_HEX = "[0-9a-fA-F]"


def _groups(least: int, most: int) -> str:
    run = f"{_HEX}{{1,4}}(?::{_HEX}{{1,4}}){{{max(least, 1) - 1},{most - 1}}}"
    return "" if not most else run if least else f"(?:{run})?"


_IPV6 = "|".join([_groups(8, 8), *(f"{_groups(n, n)}::{_groups(0, 7 - n)}" for n in range(8))])


def _uuid(version: str = _HEX, variant: str = _HEX) -> str:
    return f"{_HEX}{{8}}-{_HEX}{{4}}-{version}{_HEX}{{3}}-{variant}{_HEX}{{3}}-{_HEX}{{12}}"


_SEXTET = "[A-Za-z0-9+/]"
_BASE64 = f"(?:{_SEXTET}{{4}})*(?:{_SEXTET}[AQgw]==|{_SEXTET}{{2}}[AEIMQUYcgkosw048]=)?"

_IN_PATH = rf"(?:[\w.~!$&'()*+,;=:@/-]|%{_HEX}{{2}})"
_QUERY = rf"(?:\?(?:{_IN_PATH}|\?)*)?(?:#(?:{_IN_PATH}|\?)*)?"
_AUTHORITY = rf"//(?:[\w.~-]+@)?[A-Za-z0-9][\w.-]*(?::\d{{1,4}}|:[1-5]\d{{4}})?(?:/{_IN_PATH}*)?"
_URI = rf"(?:[a-z][a-z0-9+.-]{{0,15}}:{_AUTHORITY}|(?:mailto|urn|tel|data):\w{_IN_PATH}*|file:///{_IN_PATH}*){_QUERY}"
_REFERENCE = rf"{_URI}|(?:/|/?[\w.~-]+(?:/{_IN_PATH}*)?)?{_QUERY}"
_POINTER = r"(?:/(?:[^/~\x00-\x1f]|~[01])*)*"
_ATOM = r"(?:[\w ,:@/=-]|\.|\\[dws.]|\[\^?(?:a-z|A-Z|0-9|[_ .])+\])(?:[*+?]|\{[1-9]\d?\})?"

# name -> a pattern for the whole string, and the most characters
FORMATS: dict[str, tuple[str, int | None]] = {
    "date": (_DATE, None),
    "time": (_TIME, None),
    "date-time": (f"{_DATE}T{_TIME}", None),
    "duration": (_DURATION, None),
    **dict.fromkeys(("email", "idn-email"), (_EMAIL, 254)),
    **dict.fromkeys(("hostname", "idn-hostname"), (_HOST, 253)),
    "ipv4": (_IPV4, None),
    "ipv6": (_IPV6, None),
    **dict.fromkeys(("uri", "iri", "url"), (_URI, None)),
    **dict.fromkeys(("uri-reference", "iri-reference"), (_REFERENCE, None)),
    "uri-template": (r"(?:[\w.~:/?#&=-]|\{[A-Za-z]\w*\})*", None),
    "uuid": (_uuid(), None),
    "json-pointer": (_POINTER, None),
    "relative-json-pointer": (f"(?:0|[1-9]{{1,3}})(?:#|{_POINTER})", None),
    "regex": (rf"\^?(?:{_ATOM})*(?:\|(?:{_ATOM})+)*\$?", None),
    # These are pydantic's and OpenAPI's.
    **{f"uuid{version}": (_uuid(version, "[89abAB]"), None) for version in "1345678"},
    "ipvanyaddress": (f"{_IPV4}|{_IPV6}", None),
    **dict.fromkeys(("base64", "byte"), (_BASE64, None)),
}
# OpenAPI's formats of numbers: name -> the least and the most
RANGES = {f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (32, 64)}
