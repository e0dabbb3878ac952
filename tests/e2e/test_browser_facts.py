"""In a browser, number words and notations come from the site's extract of the CLDR."""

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
