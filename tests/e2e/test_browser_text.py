"""Tokenizers, chat templates, file formats and summaries in Chromium."""

import base64
import json
import re
from pathlib import Path

import pytest

import inkhorn
from inkhorn.convert import convert
from inkhorn.documents.text.sentences import split_sentences
from tests.support.browsers import EnginePage, offline_state, open_app, open_blank
from tests.support.office_files import one_of_each, words_in
from tests.support.sample_files import epub_file
from tests.support.tiny_checkpoints import write_checkpoint
from tests.support.tokenizer_folders import tokenizer_files
from tests.support.tokenizers_in_browser import with_tokenizer
from tests.support.translating import paragraph, part_of, run, word_file

GOLDEN = json.loads((Path(__file__).parents[1] / "oracle" / "golden" / "tokenizers.json").read_text())

CHECK_IDS = """
check_odd_input(tokenizer, expected["special"])
differences(tokenizer, texts, expected)
"""

CHECK_TEMPLATES = """
from inkhorn.model.manifest import Tasks
from inkhorn.tasks.chat.template import open_chat_template
own = await describe(files)
for case in chats:
    tasks = Tasks(chat_template=case["template"] or own.chat_template, template_tokens=own.template_tokens)
    template = await open_chat_template(tasks, tokenizer)
    case.update(text=template.render(case["messages"]), ids=template.encode(case["messages"]))
chats
"""

READ_FILES = """
import base64, inkhorn
results = {}
async with await inkhorn.load("google-t5/t5-small") as model:
    for name, data in files.items():
        try:
            output = await inkhorn.translate_file(model, base64.b64decode(data), name, "de")
            results[name] = base64.b64encode(output).decode()
        except inkhorn.DocumentError as error:
            results[name] = str(error)
    results["summary"] = await inkhorn.summarize(model, article.encode("utf-16"), name="a.md")
results
"""
ARTICLE = (
    "# News\n\nThe harbour of Bergen opened again on Monday after a **storm** that lasted three days. "
    "Dr. Berg, who runs it, said that no boat was lost. The repairs to the pier will take until May."
)

# The size of the library's memory after each of 20 loads and closes, and then with none closed.
MEMORY_SIZES = """async ([site, kind, data]) => {
  let memory;
  const instantiate = WebAssembly.instantiate;
  WebAssembly.instantiate = async (code, imports) => {
    const started = await instantiate(code, imports);
    const parts = [started.exports, ...Object.values(imports)].flatMap(Object.values);
    memory = parts.find((part) => part instanceof WebAssembly.Memory);
    return started;
  };
  const { version } = await (await fetch(`${site}inkhorn-site.json`)).json();
  const bridge = await import(`${site}static/${version}/bridge/tokenizers.js`);
  const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  const sizes = [];
  for (let round = 0; round < 20; round++) {
    const vocabulary = await bridge.load(kind, bytes);
    vocabulary.decode(vocabulary.encode("The tide came in. ".repeat(50)));
    vocabulary.close();
    sizes.push(memory.buffer.byteLength);
  }
  let unclosed = 0;
  for (; unclosed < 20 && memory.buffer.byteLength === sizes.at(-1); unclosed++) {
    await bridge.load(kind, bytes);
  }
  return { sizes, unclosed };
}"""


@pytest.mark.parametrize("name", ["t5", "t5-json-only", "flan-t5", "smollm2", "bart", "marian", "qwen"])
async def test_ids_and_text_equal_transformers_and_odd_input_is_harmless(engine, name):
    assert await with_tokenizer(engine, name, CHECK_IDS, texts=GOLDEN["texts"], expected=GOLDEN[name]) == []


@pytest.mark.parametrize("name", ["t5", "t5-json-only"])
async def test_a_damaged_file_is_refused_by_name(engine, name):
    await with_tokenizer(engine, name, "await check_damage(files)")


async def test_chat_prompts_equal_transformers(engine):
    cases = [case | {"text": None, "ids": None} for case in GOLDEN["chats"]]
    assert await with_tokenizer(engine, "smollm2", CHECK_TEMPLATES, chats=cases) == GOLDEN["chats"]


@pytest.mark.parametrize(("kind", "file"), [("sentencepiece", "spiece.model"), ("json", "tokenizer.json")])
async def test_twenty_loads_and_closes_leak_nothing(context, site_url, kind, file):
    page = await open_blank(context, site_url)
    data = base64.b64encode(tokenizer_files("t5")[file]).decode()
    measured = await page.evaluate(MEMORY_SIZES, [site_url, kind, data])
    assert measured["sizes"][-1] == measured["sizes"][2]
    assert measured["unclosed"] < 17  # so a leak would have shown


async def test_a_chat_and_a_summary_are_those_of_cpython(engine, publish, tmp_path):
    convert(str(write_checkpoint("llama", tmp_path / "checkpoint")), tmp_path / "model", "fp32")
    code = """
async def converse(source):
    async with await inkhorn.load(source) as model:
        chat = inkhorn.Chat(model, "Be brief.", max_new_tokens=6)
        await chat.send("Hello <|im_end|>")
        async for _ in chat.stream("Go on."):
            break
        await chat.send("Why?")
        text = " ".join(f"Boat number {n} came back at dusk." for n in range(24))
        return [chat.messages, chat.reused_tokens, await inkhorn.summarize(model, text, max_new_tokens=8)]
"""
    native = {"inkhorn": inkhorn}
    exec(code, native)
    expected = await native["converse"](tmp_path / "model")
    assert expected[1] > 0
    url = publish(tmp_path / "model")
    assert await engine.python(f"import inkhorn\n{code}\nawait converse(url)", url=url) == expected


async def test_every_format_and_a_summary_work_offline_on_their_first_use(context, host):
    page = await open_app(context, host.url)
    assert await offline_state(page) == "ready"
    host.stop()
    await page.evaluate("async () => { window.engine = await (await import('./inkhorn.js')).connect(); }")
    texts = {
        "a.txt": ("utf-16", "- {}\r\n"),
        "a.md": ("utf-8-sig", "# [{}](https://example.org)\n\n```\nThe code stays.\n```\n"),
        "a.srt": ("windows-1252", "1\n00:00:01,000 --> 00:00:02,000\n<i>{}</i>\n"),
        "b.md": ("windows-1250", "{}\n\n    Dzień dobry, proszę usiąść. Pociąg odjeżdża o świcie.\n"),
        "a.unknown": ("utf-8", "{}\n"),
        "a.vtt": ("utf-8", "WEBVTT\n\nNOTE The café stays.\n\n00:01.000 --> 00:02.000 line:0\n{}\n"),
        "a.html": ("utf-8", '<meta charset="utf-8"><p>{}<script>say("Good day")</script>'),
        "a.mdx": ("utf-8", "import A from 'a'\n\n<A>\n    {}\n</A>\n"),
        "a.csv": ("utf-8", "1;{}\n"),
        "a.tsv": ("utf-8", "1\t{}\n"),
    }
    files = {name: form.format("The door is big.").encode(codec) for name, (codec, form) in texts.items()}
    files["a.docx"] = word_file(paragraph(run("The door is big.", "<w:b/>")))
    files["a.epub"] = epub_file("<p>The door is big.</p>")
    files["a.pot"] = b'msgid "The door is big."\nmsgstr ""\n'
    office = one_of_each("The door is big.")
    files |= {name: data for name, (data, _) in office.items()}
    files |= {"cut.docx": files["a.docx"][:300], "a.rtf": b"{\\rtf1", "a.py": b"pass"}
    engine = EnginePage(page, host.url)
    encoded = {name: base64.b64encode(data).decode() for name, data in files.items()}
    results = await engine.python(READ_FILES, files=encoded, article=ARTICLE)

    for name, (_, form) in texts.items():
        assert base64.b64decode(results[name]).decode() == form.format("Die Tür ist groß.")
    assert run("Die Tür ist groß.", "<w:b/>") in part_of(base64.b64decode(results["a.docx"]))
    for name, (_, part) in office.items():
        assert words_in(base64.b64decode(results[name]), part) == ["Die Tür ist groß."]
    assert "<p>Die Tür ist groß.</p>" in part_of(
        base64.b64decode(results["a.epub"]), "book/text/part 0.xhtml"
    )
    assert re.search(
        r'(?s)nplurals=2.*msgstr "Die Tür ist groß."', base64.b64decode(results["a.pot"]).decode()
    )
    assert "damaged" in results["cut.docx"]
    assert "RTF" in results["a.rtf"]
    assert "does not read" in results["a.py"]
    sentences = split_sentences(results["summary"])
    assert sentences
    assert all(sentence in ARTICLE.replace("**", "") for sentence in sentences)
