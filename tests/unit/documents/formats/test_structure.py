import pytest

from inkhorn.documents.formats.table import open_file
from inkhorn.errors import DocumentError

STRUCTURED = [
    '{"title": "Good morning"}',
    '// settings\n{\n  "title": "Good morning"\n}',
    '["Good morning", "Thank you"]',
    '{"a": "One"}\n{"a": "Two"}\n',
    '<?xml version="1.0"?><a>Good morning</a>',
    "<note><to>Anna</to><body>Good morning</body></note>",
    "From: a@example.org\nSubject: Hello\nContent-Type: text/plain\n\nGood morning.",
    "From: a@example.org\nDate: Mon, 3 May 2021 10:00:00 +0200\nSubject: Hello\n\nGood morning.",
    "title: Welcome\nmessage: Good morning\n",
    "en:\n  greeting: Good morning\n  steps:\n    - Sit down\n",
    "---\nkind: One\n---\nkind: Two\n",
    "; comment\n[General]\nGreeting = Good morning\n",
    "app.title=Good morning\napp.bye=See you\n",
    '/* Greeting */\n"hello" = "Good morning";\n',
    "import a from './a'\n\n// It runs at once.\nrun(a);\n",
    "#!/bin/sh\necho hello\n",
    'import os\n\ndef main():\n    """Say hello to all.\n\n    Then stop.\n    """\n    print("Hello")\n',
    'function greet(name) {\n  return "Hello " + name;\n}\n',
    'print("Good morning")\n',
    "body {\n  color: red;\n}\n",
    "SELECT name FROM people\nWHERE age > 3;\n",
    '"""Say hello.\n\nThen stop.\n"""\n\nfrom a import (\n    first,\n    second,\n    third,\n)\n',
    'import os\nimport sys\n\nNAMES = [\n  "One",\n  "Two",\n  "Three",\n  "Four",\n  "Five",\n  "Six",\n]\n',
    "-- People\ncreate table people (\n  id integer,\n  name text,\n  age integer\n);\n",
    "insert into notes values\n(1, 'It is late. Go home.'),\n(2, 'Thanks');\n",
    "select name, age\nfrom people\nwhere age > 3;\n",
    "/* Notes */\nCREATE FUNCTION total(\n  first int,\n  second int\n)\nRETURNS int\nLANGUAGE C;\n",
    ".wide{color:red}" * 40,
    "@import url(a.css);\n",
    "Title\n=====\n\n.. note:: Good morning.\n",
    "\\documentclass{article}\nGood morning.",
    "BEGIN:VCALENDAR\r\nSUMMARY:Good morning\r\n",
    "[Script Info]\nTitle: A film\n",
    "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-Good\n+Bad\n",
]
READ = {
    "id,text\n1,Good morning\n": "CSV",
    'Sales in May\n\nname;note\r\nAnna;"Late, as ever"\r\nBob;On time\r\n': "CSV",
    'key,text\nhello,"Good\nmorning"\nbye,"See you, then"\n': "CSV",
    "name\tnote\nAnna\tShe is late.\n": "TSV",
    "name, age, city\nAnna, 30, Berlin\nBob, 41, Paris\n": "CSV",
    "id,title,note,due\n1,Buy milk\n2,Call Anna,She is at home\n3,Pay the rent,Late,May\n": "CSV",
    "item, price\nGreen tea, 3.50\nBlack coffee, 2.80\n": "CSV",
    "Name; Date\nAnna Lee; 2021-05-03\nBob Ray; 2021-06-04\n": "CSV",
    "<!doctype html>\n<title>Hello</title>": "HTML",
    '<div class="a">\n<h1>Hello</h1>\n<p>Good morning.</p>\n</div>\n': "HTML",
    '# A catalogue\n#: main.c:3\nmsgid "Good morning"\nmsgstr ""\n': "PO",
    "import Chart from './chart'\n\n# Sales\n\nThey rose.\n": "MDX",
    "---\ntitle: Sales\n---\nimport Chart from './chart'\n\nThey rose.\nThey fell.\nWe left.\n": "MDX",
}
PROSE = [
    "Dear Anna,\n\nThank you for the books, the tea and the cake.\n\nKind regards,\nBob\n",
    "Hello,\nThanks,\nBob,\n",
    "Subject: Your order\n\nIt has been sent.",
    "From: Anna <a@example.org>\nTo: Bob\nDate: Monday, 3 May\nSubject: Lunch\n\nAre you free?",
    "Name: Anna Lee\nDate: 3 May\nPlace: the big room\n",
    "Anna: Are you there?\nBob: Yes, I am.\n",
    "anna: are you there\nbob: yes\nanna: good\n",
    "[10:01] Anna: Hello, Bob\n[10:02] Bob: Hello, Anna\n",
    "03/05/21, 10:01 - Anna: Hello\n03/05/21, 10:02 - Bob: Hi\n03/05/21, 10:03 - Anna: Bye\n",
    "<anna> are you there?\n<bob> yes\n",
    "Anna:\tAre you there?\nBob:\tYes.\n",
    "1.\tOpen the door.\n2.\tSit down.\n",
    "eggs, milk, bread\napples, pears, plums\ntea, rice, salt\n",
    "shopping:\n- eggs\n- milk\n",
    "We sold 1,200 cars.\nThey sold 3,400 vans.\n",
    '"Hello," she said.\n"Go away," he said.\n',
    "(a) the tenant (as defined);\n(b) any other person(s);\n",
    "[Chorus]\nWe sing all night\n[Verse]\nWe sleep all day\n",
    "[1] Smith wrote a book [2]",
    "{name} has joined.\nWelcome, {first_name}\n",
    "<p>Good <b>morning</b>.</p>",
    "Haus = house\nAuto = car\n",
    "import duties are rising\nreturn the form today\n",
    "# Setup\n\nRun this:\n\n```js\nconst a = 1;\nrun(a);\nstop(a);\n```\n",
    "Select a file from the list;\nthen press Enter.\n",
    "Select one from each;\nthen pay.\n",
    "Create table decorations (see page 3);\nbuy flowers;\n",
    '"""\nThe door is open.\n"""\nPlease translate this.\n',
    "hello {name:10} and welcome",
    "Well, yes\nWe met in May, 2020.\nWe left in June, 2021.\n",
    "|Day|Plan|\n|---|---|\n|Monday|Rest|\n",
    "我们今天去,明天回来。\n他们也去,后天回来。\n",
]


@pytest.mark.parametrize("text", STRUCTURED)
async def test_structured_text_is_known_by_its_content(text):
    for name in ("", "export.unknown"):
        with pytest.raises(DocumentError, match="does not read") as refusal:
            await open_file(text.encode(), name)
        assert "rename" not in str(refusal.value).lower()


@pytest.mark.parametrize("text", READ)
async def test_a_format_is_known_by_its_content(text):
    for name in ("", "export.unknown"):
        assert (await open_file(text.encode(), name)).format.name == READ[text]


@pytest.mark.parametrize("text", PROSE)
async def test_prose_is_read_whatever_it_is_called(text):
    for name in ("", "README", "letter.unknown", "letter.pl", "chat.log"):
        assert (await open_file(text.encode(), name)).format.name == "plain text"


@pytest.mark.parametrize(
    "name",
    ["a.xlf", "a.EML", "a.rst", "a.ini", "a.py", "a.strings", "a.ics", "a.go", "Makefile"],
)
async def test_structured_text_is_known_by_its_name(name):
    with pytest.raises(DocumentError, match="does not read"):
        await open_file(b"Good morning.", name)


async def test_front_matter_shows_markdown():
    assert (await open_file(b"---\r\nlayout: post\r\n---\r\nHello.", "")).format.name == "Markdown"
