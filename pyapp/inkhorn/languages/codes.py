"""The names by which people and programs call a language: "de", "DE", "de-AT", "deu", "German", "Deutsch"."""

import re
from typing import NamedTuple

# The BCP 47 code, the usual script (ISO 15924), the name in English and in the language itself, and other
# codes and names. Most are from the Unicode CLDR.
_NAMES = """
    af, Latn, Afrikaans, Afrikaans, afr
    am, Ethi, Amharic, አማርኛ, amh
    ar, Arab, Arabic, العربية, arb ara
    as, Beng, Assamese, অসমীয়া, asm
    az, Latn, Azerbaijani, azərbaycan, azj aze
    be, Cyrl, Belarusian, беларуская, bel
    bg, Cyrl, Bulgarian, български, bul
    bi, Latn, Bislama, Bislama, bis
    bn, Beng, Bengali, বাংলা, ben bangla
    bs, Latn, Bosnian, bosanski, bos
    ca, Latn, Catalan, català, cat
    ceb, Latn, Cebuano, Cebuano,
    cs, Latn, Czech, čeština, ces cze
    cy, Latn, Welsh, Cymraeg, cym wel
    da, Latn, Danish, dansk, dan
    de, Latn, German, Deutsch, deu ger
    ee, Latn, Ewe, eʋegbe, ewe
    el, Grek, Greek, Ελληνικά, ell gre
    en, Latn, English, English, eng englisch anglais
    eo, Latn, Esperanto, Esperanto, epo
    es, Latn, Spanish, español, spa espanol
    et, Latn, Estonian, eesti, ekk est
    eu, Latn, Basque, euskara, eus baq
    fa, Arab, Persian, فارسی, pes fas per farsi
    fi, Latn, Finnish, suomi, fin
    fj, Latn, Fijian, Vosa Vakaviti, fij
    fr, Latn, French, français, fra fre französisch francais
    ga, Latn, Irish, Gaeilge, gle
    gl, Latn, Galician, galego, glg
    gu, Gujr, Gujarati, ગુજરાતી, guj
    gv, Latn, Manx, Gaelg, glv
    ha, Latn, Hausa, Hausa, hau
    he, Hebr, Hebrew, עברית, iw heb
    hi, Deva, Hindi, हिन्दी, hin
    hr, Latn, Croatian, hrvatski, hrv
    ht, Latn, Haitian Creole, Kreyòl Ayisyen, hat
    hu, Latn, Hungarian, magyar, hun
    hy, Armn, Armenian, հայերեն, hye arm
    id, Latn, Indonesian, Bahasa Indonesia, ind
    ig, Latn, Igbo, Igbo, ibo
    ilo, Latn, Iloko, Ilokano,
    is, Latn, Icelandic, íslenska, isl ice
    it, Latn, Italian, italiano, ita
    ja, Jpan, Japanese, 日本語, jpn
    ka, Geor, Georgian, ქართული, kat geo
    kg, Latn, Kongo, Kikongo, kng kon
    kk, Cyrl, Kazakh, қазақ тілі, kaz
    km, Khmr, Khmer, ខ្មែរ, khm
    kn, Knda, Kannada, ಕನ್ನಡ, kan
    ko, Kore, Korean, 한국어, kor
    ku, Latn, Kurdish, kurdî, kmr kur
    ky, Cyrl, Kyrgyz, кыргызча, kir
    la, Latn, Latin, Latina, lat
    lb, Latn, Luxembourgish, Lëtzebuergesch, ltz
    lg, Latn, Ganda, Luganda, lug
    ln, Latn, Lingala, lingála, lin
    lo, Laoo, Lao, ລາວ, lao
    lt, Latn, Lithuanian, lietuvių, lit
    lv, Latn, Latvian, latviešu, lvs lav
    mg, Latn, Malagasy, Malagasy, plt mlg
    mh, Latn, Marshallese, Kajin M̧ajeļ, mah
    mk, Cyrl, Macedonian, македонски, mkd mac
    ml, Mlym, Malayalam, മലയാളം, mal
    mn, Cyrl, Mongolian, монгол, khk mon
    mr, Deva, Marathi, मराठी, mar
    ms, Latn, Malay, Bahasa Melayu, zsm msa
    mt, Latn, Maltese, Malti, mlt
    my, Mymr, Burmese, မြန်မာ, mya bur
    ne, Deva, Nepali, नेपाली, npi nep
    nl, Latn, Dutch, Nederlands, nld dut
    nn, Latn, Norwegian Nynorsk, norsk nynorsk, nno
    no, Latn, Norwegian, norsk, nor nob nb
    nso, Latn, Northern Sotho, Sesotho sa Leboa,
    ny, Latn, Nyanja, Nyanja, nya
    om, Latn, Oromo, Oromoo, gaz orm
    or, Orya, Odia, ଓଡ଼ିଆ, ory ori
    pa, Guru, Punjabi, ਪੰਜਾਬੀ, pan
    pap, Latn, Papiamento, Papiamentu,
    pl, Latn, Polish, polski, pol
    ps, Arab, Pashto, پښتو, pbu pus
    pt, Latn, Portuguese, português, por pob
    rn, Latn, Rundi, Ikirundi, run
    ro, Latn, Romanian, română, mol ron rum
    ru, Cyrl, Russian, русский, rus
    rw, Latn, Kinyarwanda, Ikinyarwanda, kin
    sg, Latn, Sango, Sängö, sag
    si, Sinh, Sinhala, සිංහල, sin
    sk, Latn, Slovak, slovenčina, slk slo
    sl, Latn, Slovenian, slovenščina, slv
    sm, Latn, Samoan, Gagana Sāmoa, smo
    sn, Latn, Shona, chiShona, sna
    so, Latn, Somali, Soomaali, som
    sq, Latn, Albanian, shqip, als sqi alb
    sr, Cyrl, Serbian, српски, srp
    ss, Latn, Swati, siSwati, ssw
    st, Latn, Southern Sotho, Sesotho, sot
    sv, Latn, Swedish, svenska, swe
    sw, Latn, Swahili, Kiswahili, swh swa
    ta, Taml, Tamil, தமிழ், tam
    te, Telu, Telugu, తెలుగు, tel
    tg, Cyrl, Tajik, тоҷикӣ, tgk
    th, Thai, Thai, ไทย, tha
    ti, Ethi, Tigrinya, ትግርኛ, tir
    tl, Latn, Tagalog, Tagalog, tgl fil
    tn, Latn, Tswana, Setswana, tsn
    to, Latn, Tongan, lea fakatonga, ton
    tpi, Latn, Tok Pisin, Tok Pisin,
    tr, Latn, Turkish, Türkçe, tur
    ts, Latn, Tsonga, Xitsonga, tso
    tt, Cyrl, Tatar, татар, tat
    ty, Latn, Tahitian, reo Tahiti, tah
    ug, Arab, Uyghur, ئۇيغۇرچە, uig
    uk, Cyrl, Ukrainian, українська, ukr
    ur, Arab, Urdu, اردو, urd
    uz, Latn, Uzbek, o‘zbek, uzn uzb
    vi, Latn, Vietnamese, Tiếng Việt, vie
    xh, Latn, Xhosa, isiXhosa, xho
    yo, Latn, Yoruba, Yorùbá, yor
    zh, Hans, Chinese, 中文, cmn zho chi mandarin
    zu, Latn, Zulu, isiZulu, zul
"""
_RIGHT_TO_LEFT = ("Arab", "Hebr")
_WITHOUT_SPACES = ("Hans", "Jpan", "Thai", "Laoo", "Khmr", "Mymr")
# The detector does not know these, or takes their larger neighbours for them too often.
_UNDETECTED = "bi bs ceb ee fj gv ht ilo kg lg ln mh nn nso ny om pap rn sg sm sn ss st ti tn to tpi ts ty"
# "de-AT", "de_DE.UTF-8", "German (Austria)"
_TAGGED = re.compile(r"(\w+?)(?:[-_][a-z\d]{1,8})*(?:[.@][\w@-]+|\s*\([^()]*\))?")


class _Row(NamedTuple):
    code: str
    script: str
    english: str
    native: str
    others: str


_ROWS = {
    row.code: row for row in (_Row(*map(str.strip, line.split(","))) for line in _NAMES.strip().splitlines())
}
_CODES = {
    name.lower(): row.code
    for row in _ROWS.values()
    for name in (row.code, row.english, row.native, *row.others.split())
}
DETECTABLE = tuple(sorted(_ROWS.keys() - set(_UNDETECTED.split())))


def known_code(name: str) -> str | None:
    name = name.strip().lower()
    found = _TAGGED.fullmatch(name)
    return _CODES.get(name) or (_CODES.get(found[1]) if found else None)


def base_code(name: str) -> str:
    """The code without a region or a script. That of a language which is not listed stays as it is."""
    return known_code(name) or re.split("[-_]", name.strip().lower())[0]


def describe_language(name: str) -> str:
    """For a message: "German (de)"."""
    code = known_code(name)
    return f"{english_name(code)} ({code})" if code else f"the language {name!r}"


def english_name(name: str) -> str:
    return _row(name).english


def native_name(name: str) -> str:
    return _row(name).native


def script(name: str) -> str:
    """The one that it is usually written in, such as "Latn". "Zzzz" for a language that is not listed."""
    return _row(name).script


def is_right_to_left(name: str) -> bool:
    return script(name) in _RIGHT_TO_LEFT


def spaces_its_words(name: str) -> bool:
    return script(name) not in _WITHOUT_SPACES


def _row(name: str) -> _Row:
    return _ROWS.get(base_code(name)) or _Row(name, "Zzzz", name, name, "")
