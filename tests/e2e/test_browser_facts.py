"""In a browser, what is known of languages comes from the extracts that the site ships."""

import json

import pytest

from inkhorn.languages.detection import language_of, rank_languages

TRANSLATE = """
import inkhorn
async with await inkhorn.load("google-t5/t5-small") as model:
    output = await inkhorn.translate(model, text, "de")
output
"""


async def test_facts_are_carried_in_a_browser(engine):
    text = "We ordered seventy-four chairs.\n\n17,542.50\n\nMon\n\nThe table is 12 feet long."
    chairs, number, day, table = (await engine.python(TRANSLATE, text=text)).split("\n\n")
    assert ("74" in chairs, number, day, "12 Fuß" in table) == (True, "17.542,50", "Mo.", True)


async def test_a_browser_knows_the_scale_words_of_a_language_without_a_table(engine):
    code = """
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.facts.reading import read_facts
int(read_facts("2,3 миллиона", find_language("ru"))[0].value)
"""
    assert await engine.python(code) == 2_300_000


async def test_a_browser_detects_languages_as_cpython_does(engine):
    texts = ["Das Haus ist sehr alt.", "Sign out", "A casa é muito velha.", "请联系a@b.com获取帮助。", "12"]
    code = """
import json
from inkhorn.languages.detection import language_of, rank_languages
json.dumps([[language_of(text), rank_languages(text)] for text in texts.split("|")])
"""
    found = json.loads(await engine.python(code, texts="|".join(texts)))
    assert found == [[language_of(text), pytest.approx(rank_languages(text), abs=1e-4)] for text in texts]
