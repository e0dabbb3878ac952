import random
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from inkhorn.documents.formats.table import open_file
from inkhorn.errors import DocumentError
from tests.support.reading_files import omissions_in, prose_in, translated, writing_markup
from tests.support.sample_files import HTML, xhtml
from tests.support.translating import backwards, through


async def test_only_prose_changes_and_the_page_names_its_language():
    assert await through(backwards, "a.html", HTML) == (
        '<!DOCTYPE html>\n<html lang="de"><meta charset=utf-8><title>aeT &amp; ekac</title>\n'
        "<p>daeR <a href=a.html title='trohS ediug'>eht <b>trohs</b>\n"
        "  ediug</a> dna nur <code>make all</code>.<br>nehT tser.\n"
        '<ul><li>deR <i>meti<li>giB</i> <img src=a.png alt="smeti"></ul>\n'
        '<script>if (a < b) write("<p>Good morning</p>")</script>\n'
    )


@pytest.mark.parametrize(
    ("page", "passages"),
    [
        ("<p>A <b>bold <i>mixed</b> word</i> here<p>Next", ["A bold mixed word here", "Next"]),
        ("<p translate=no>Kept<p>Read <span translate=no>Acme Tea</span> now", ["Read Acme Tea now"]),
        ('<div translate="NO"><p title=Kept>Kept <b translate=yes>read this</b> kept</div>', ["read this"]),
        ("<table><tr><td translate=no>Kept<td>Read<tr class=notranslate><td>Kept</table>", ["Read"]),
        (
            "<p>Anna Lee<br>High Street</p><p>We walked<br>\nback home.",
            ["Anna Lee", "High Street", "We walked back home."],
        ),
        ('<a href="a">Home</a> | <a href="b">About us</a>', ["Home", "About us"]),
        ("<p>Type <code>{{</code> or <% first.<p>Then <code>}}</code>", ["Type {{ or <% first.", "Then }}"]),
        ("<my-tab>Red</my-tab><my-tab>Go <my-link>there</my-link> now</my-tab>", ["Red", "Go there now"]),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><p translate="no">Kept<p>Read', ["Read"]),
        ("<span>Price</span><span>Free</span>", ["Price", "Free"]),
        ('<i class="material-icons">home</i> Start', ["home Start"]),
        ("<svg><style>a{}</style><text>Red <tspan>dot</tspan></text><path d='M0'/></svg>", ["Red dot"]),
        ("<template><p>Later</p></template><!-- <p>Never</p> -->", ["Later"]),
        ("<title>a <b> tag</title>", ["a <b> tag"]),
        ("<p>It aren&#39;t caf&eacute; &copy 2020 R&D", ["It aren't café © 2020 R&D"]),
        ("<p>{% if a > b %}Hello {{ a<b }}{% else %}Bye<?php f('>') ?></p>", ["Hello {{ a<b }}", "Bye"]),
        (
            '<input type=submit value=Send><input placeholder="Your name">'
            "<meta name=description content=Tea>",
            ["Send", "Your name", "Tea"],
        ),
        ('<link title="Dark theme"><meta name=author content=Bill>', []),
    ],
)
async def test_passages_are_what_a_browser_shows_together(page, passages):
    assert await prose_in("a.html", page) == passages


async def test_a_form_sends_what_it_sent_before():
    form = (
        "<select><option>Red &amp; hot<option value=b>Blue</select>\n"
        "<input type=submit name=do value=Save>\n<textarea>Dear <b>Sir</textarea>\n<pre>Some verse</pre>"
    )
    assert await through(backwards, "a.html", form) == form.replace(
        ">Red &amp; hot", ' value="Red &amp; hot">deR &amp; toh'
    ).replace("Blue", "eulB")
    assert [place for place, _ in await omissions_in("a.html", form)] == ["line 2", "line 3", "line 4"]


async def test_a_page_that_forbids_all_translation_says_so():
    assert "whole page" in (await omissions_in("a.html", '<html translate="no"><p>Good day</p>'))[0][1]


async def test_the_front_matter_of_a_site_generator_is_kept_and_its_prose_is_named():
    page = "---\r\nlayout: default\r\ntitle: Our team\r\n---\r\nGood day"
    assert await through(backwards, "a.html", page) == page.replace("Good day", "dooG yad")
    assert await omissions_in("a.html", page) == [("line 1", "the prose in the front matter.")]


async def test_a_quotation_in_another_language_is_kept_and_named():
    page = '<html lang="en"><p lang="en-GB">She said good morning to all.</p><p lang="fr">Bonjour</p>'
    output = await through(backwards, "a.html", page)
    assert re.findall('lang="(.*?)"', output) == ["de", "de", "fr"]
    assert "Bonjour" in output
    assert "another language" in (await omissions_in("a.html", page))[0][1]


@pytest.mark.parametrize(
    ("head", "codec"),
    [
        ("<meta charset=ISO-8859-1>", "cp1252"),
        (
            "<!-- <meta charset=koi8-r> -->"
            '<meta http-equiv=Content-Type content="text/html; charset=cp1250">',
            "cp1250",
        ),
        ("<meta charset=windows-1252>", "utf-8"),
        ("", "utf-16"),
        ("", "utf-8-sig"),
    ],
)
@pytest.mark.parametrize("name", ["a.html", ""])
async def test_the_declared_encoding_is_read_and_becomes_utf8(head, codec, name):
    output = (await translated(name, f"<html><head>{head}</head><p>“Süß”".encode(codec), str)).decode()
    assert output.startswith("<html>")
    assert output.endswith("<p>“Süß”")
    assert re.findall(r'charset="?([\w-]+)', re.sub("<!--.*?-->", "", output)) == ["utf-8"]


async def test_a_translation_that_runs_from_the_right_says_so():
    output = await translated("a.html", b"<!doctype html><p>Hello you", lambda _: "שלום לך", "he")
    assert b'<html lang="he" dir="rtl">' in output


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<p>Hi\n<a href='a>b", "line 2 has no end"),
        ("<div>" * 600, "levels deep"),
        ("<br>" * 500_001, "limit"),
    ],
    ids=["cut", "deep", "large"],
)
async def test_a_page_that_cannot_be_read_is_refused(page, cause):
    with pytest.raises(DocumentError, match=cause):
        await open_file(page.encode(), "a.html")


def _random_body(choose, depth=0):
    parts = []
    for _ in range(choose.randint(1, 4)):
        tag = choose.choice(["p", "b", "a", "span", "code", "li", "sup"])
        label = choose.choice(["", ' title="Good tea"', " title='Good tea'", ' translate="no"'])
        text = choose.choice(
            ["Some words ", "end here. Next one", "\n and &amp; more", "<br/>", "<![CDATA[a <b]]>"]
        )
        is_leaf = depth > 2 or choose.random() < 0.5
        parts.append(text if is_leaf else f"<{tag}{label}>{_random_body(choose, depth + 1)}</{tag}>")
    return "".join(parts)


def _tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, *(key for key, _ in attributes)))
    parser.handle_endtag = parser.handle_comment = lambda name: found.append(("/", name))
    parser.feed(page)
    return sorted(found)


@pytest.mark.parametrize("seed", range(40))
async def test_random_pages_keep_their_tags_whatever_a_model_writes(seed):
    choose = random.Random(seed)
    page = xhtml(f"<p>Hello there.</p>{_random_body(choose)}")
    assert await through(str, "a.xhtml", page) == page
    output = await through(writing_markup(seed), "a.xhtml", page)
    before, after = (
        sorted((each.tag, *each.attrib) for each in ElementTree.fromstring(xml).iter())
        for xml in (page, output)
    )
    assert after == before
    soup = re.sub(r"</\w+>", lambda tag: choose.choice([tag[0], "", "</b>"]), _random_body(choose))
    soup = soup.replace("<![CDATA[a <b]]>", "a < b")
    assert await through(str, "a.html", soup) == soup
    assert _tags(await through(writing_markup(seed), "a.html", soup)) == _tags(soup)


@pytest.mark.parametrize(
    "tag",
    [
        '<a title="{% trans "A dog" %}" href=a.html>',
        '<a {% if count > 1 %}href="more"{% endif %}>',
        '<a href="<?php echo $page->get("home"); ?>" title="<?= $title ?>">',
        '<a href=<%= link("home") %> title="{{ name | default("A dog") }}">',
        '<a data-open="{{" href="a.html">',
    ],
)
async def test_a_templates_code_inside_a_tag_does_not_end_it(tag):
    assert await through(backwards, "a.html", f"<p>{tag}Go on</a> }}}}") == f"<p>{tag}oG no</a> }}}}"


async def test_words_that_a_script_shows_from_data_attributes_are_named():
    page = '<p data-id="main part">Go</p>\n<a data-bs-title="Read this" data-confirm="Sure?">Go</a>'
    assert await omissions_in("a.html", page) == [
        ("line 2", "the words in data attributes, which a script may show.")
    ]


async def test_a_sentence_runs_across_a_button_within_it():
    asked = []
    page = "<p>Press <button>Go on</button> to start.</p><p>Ready? <button>Stay</button> <button>Run</button>"
    output = await through(lambda text: asked.append(text) or backwards(text), "a.html", page)
    assert sorted(asked) == ["Press Go on to start.", "Ready?", "Run", "Stay"]
    assert "sserP <button>oG no</button> ot trats." in output
