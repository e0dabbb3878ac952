"""Languages without a table of their own: only what it takes to read their digits rightly."""

import re

from inkhorn.languages.language import Clock, Language, Numbers, words

_MYRIADS = {"百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_CENTURY = "-tal"  # "1400-talet" is the 15th


def _clock(hour: str, minute: str, half: str, month: str) -> Clock:
    return Clock(
        phrases=((rf"<h> ?{hour} ?<m> ?{minute}", 0), (rf"<h> ?{hour} ?{half}", 30), (r"<h>:<mm>", 0)),
        numbered_month=rf"(1[0-2]|0?[1-9]) ?{month}",
    )


def _dotted(before: str = "", after: str = "") -> Clock:
    """Where "17.30" is a time beside a word for the clock."""
    return Clock(phrases=((rf"{before}<h>\.<mm>{after}", 0), (r"<h>:<mm>", 0)))


_NORDIC_CLOCK = _dotted(r"(?:(?<=kl )|(?<=kl\. )|(?<=klo )|(?<=klockan )|(?<=klokken ))")

OTHERS = (
    Language("bn", numbers=Numbers(scales={"লক্ষ": 10**5, "মিলিয়ন": 10**6, "বিলিয়ন": 10**9})),
    Language("ca", numbers=Numbers(scales={"mil": 10**3}, false_units=words("ha"))),
    Language(
        "da",
        numbers=Numbers(century=_CENTURY),
        clock=_NORDIC_CLOCK,
        abbreviations=words("hr fru bl.a f.eks kl"),
    ),
    Language(
        "fi",
        numbers=Numbers(century="-lu[kv]", scales={"miljoon": 10**6}),
        clock=_NORDIC_CLOCK,
        abbreviations=words("esim klo"),
    ),
    Language("gl", numbers=Numbers(scales={"mil": 10**3})),
    Language(
        "hi",
        numbers=Numbers(scales={"हजार": 10**3, "मिलियन": 10**6, "बिलियन": 10**9}),
        abbreviations=words("डॉ प्रो श्री"),
    ),
    Language("ja", numbers=Numbers(scales=_MYRIADS | {"兆": 10**12}), clock=_clock("時", "分", "半", "月")),
    Language("ko", numbers=Numbers(scales={"백": 100}), clock=_clock("시", "분", "반", "월")),
    Language("lt", numbers=Numbers(false_units=words("m"))),  # "2009 m." is a year
    Language("nl", clock=_dotted(after=" uur"), abbreviations=words("dhr mevr mw bijv")),
    Language(
        "no", numbers=Numbers(century=_CENTURY), clock=_NORDIC_CLOCK, abbreviations=words("bl.a f.eks kl")
    ),
    Language(
        "pl", clock=_dotted(r"(?:(?<=godz\. )|(?<=godzinie ))"), abbreviations=words("ul np tzw tj godz św")
    ),
    Language(
        "pt",
        clock=Clock(phrases=((r"<h>[h:]<mm>(?:min)?", 0),)),
        abbreviations=words("sr sra srs dra exmo exma av"),
    ),
    Language(
        "sv", numbers=Numbers(century=_CENTURY), clock=_NORDIC_CLOCK, abbreviations=words("bl.a t.ex kl")
    ),
    Language("th", numbers=Numbers(era=543), clock=_dotted(after="(?= ?น)")),
    Language("tr", abbreviations=words("sn doç av cad sok mah")),
    Language(
        "vi",
        numbers=Numbers(scales={"tỉ": 10**9}),
        clock=Clock(phrases=((r"<h>(?: giờ |[h:])<mm>", 0),), numbered_month=r"tháng (1[0-2]|0?[1-9])"),
    ),
    Language(
        "zh",
        numbers=Numbers(scales=_MYRIADS, false_units=words("千米 千克 千瓦")),
        clock=_clock("[点點时時]", "分", "半", "月"),
    ),
)

# How long a text is beside its English, by `size_in_letters`: the median on FLORES dev, in hundredths.
_LENGTHS = """
    af 105  am 67   ar 88   az 109  be 113  bg 104  bn 98   bs 100  ca 110  cs 98   cy 106  da 102  de 115
    el 120  en 100  es 118  et 97   fa 96   fi 106  fr 118  gl 108  gu 94   he 78   hi 100  hr 99   hu 104
    hy 112  id 108  ig 101  is 99   it 117  ja 97  kn 106  ko 121 lt 100  lv 102  ml 114  mr 101  ms 111
    mt 108  my 122  nl 112  no 101  pl 105  pt 108  ro 111  ru 109  sk 101  sl 98   sr 98   sv 101  ta 116
    te 102  th 96   tl 126  tr 102  uk 103  vi 105  zh 88
"""
_USUAL_LENGTHS = {code: int(length) for code, length in re.findall(r"(\w+) (\d+)", _LENGTHS)}


def usual_ratio(source: str, target: str) -> float:
    """Of a translation's length to its source's."""
    return _USUAL_LENGTHS.get(target, 105) / _USUAL_LENGTHS.get(source, 105)
