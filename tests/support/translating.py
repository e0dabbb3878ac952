"""A model that translates by a Python function, and small documents to give it."""

import asyncio
import io
import re
import zipfile
from types import SimpleNamespace

from markdown_it import MarkdownIt

from inkhorn.decoding.options import read_options
from inkhorn.decoding.results import Chunk, Result
from inkhorn.model.manifest import Tasks
from inkhorn.runtime.progress import notify
from inkhorn.tasks.translation.translate import translate_file

UNKNOWN = 2


def backwards(sentence):
    """Spells each word backwards, so that prose changes and nothing else does."""
    return re.sub(
        r"X\d+|[^\W\d_]+", lambda word: word[0] if word[0][-1].isdigit() else word[0][::-1], sentence
    )


def wordy(sentence):
    """Also changes the number and the length of the words."""
    return re.sub(r"\b([a-z]{3})([a-z]{3,})\b", r"\1 \2n", backwards(sentence))


class LetterTokenizer:
    """One token for each character. Like T5, it lacks braces, angle brackets and most of Unicode."""

    unknown_id = UNKNOWN

    def piece(self, token_id):
        """None is part of a word, so a sentence's sureness is its confidence."""
        return ""

    def encode(self, text, add_special_tokens=True, plain=False):
        known = [(each.isascii() and each not in "{}<\\^`~") or each in "äöüéß“”’–—" for each in text]
        return [ord(each) if is_known else UNKNOWN for each, is_known in zip(text, known, strict=True)]

    encode_target = encode


class FunctionModel:
    """`answer` gives a sentence's translation, or that and the model's confidence."""

    has_attention = closed = False
    size = 1
    precision = "fp32"

    def __init__(self, answer=backwards, targets=("de", "fr"), source="en", name="function"):
        tasks = Tasks(source, dict.fromkeys(targets, ""))
        self.manifest = SimpleNamespace(name=name, family="t5", tasks=tasks, max_prompt_tokens=512)
        self.tokenizer = LetterTokenizer()
        self.answer = answer
        self.asked = []
        self.drafts = []

    async def close(self):
        self.closed = True

    def check_options(self, **options):
        read_options(options)

    async def score(self, prompt, continuation):
        """It has no opinion of one wording over another."""
        return [0.0]

    async def generate_batch(self, prompts, length_limits, drafts=(), on_result=None, **options):
        self.drafts += ["".join(map(chr, draft)) for draft in drafts]
        results = []
        for index, prompt in enumerate(prompts):
            assert UNKNOWN not in prompt
            self.asked.append("".join(map(chr, prompt)))
            answer = self.answer(self.asked[-1])
            text, confidence = answer if isinstance(answer, tuple) else (answer, -0.1)
            for word in re.findall(r"\s*\S+", text):
                if await notify(options.get("on_token"), Chunk(word, list(map(ord, word)), index)) is False:
                    return results
            ids, each = list(map(ord, text)), (confidence,) * len(text)
            results.append(Result(text, ids, "end", confidence=confidence, confidences=each))
            if on_result:
                await on_result(index, results[-1])
            await asyncio.sleep(0)
        return results


async def through(answer, name, content):
    data = content.encode() if isinstance(content, str) else content
    output = await translate_file(FunctionModel(answer), data, name, "de", on_warning=lambda warning: None)
    return output.decode() if isinstance(content, str) else output


def markdown_shape(markdown):
    """All that a renderer would see, but for the prose and where its lines wrap."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    tokens = [token for block in blocks for token in block.children or [block]]
    return [
        (each.type, each.attrs, each.content) for each in tokens if each.type not in ("text", "softbreak")
    ]


def markdown_structure(markdown):
    """The shape, where whole spans and inline code may change places within their block."""
    blocks = []
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        spans, depth = [], 0
        for each in block.children or [block]:
            shape = repr((each.type, each.attrs, each.content))
            if each.type == "code_inline":
                spans.insert(0, [shape])
            elif each.type not in ("text", "softbreak"):
                spans.append([*(spans.pop() if depth else ()), shape])
                tag = re.fullmatch(r"<(/?)[a-z]+>", each.content) if each.type == "html_inline" else None
                depth += each.nesting if not tag else -1 if tag[1] else 1
        blocks.append(sorted(spans))
    return blocks


_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}"'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def word_file(body, header="", footnote="", extra=()):
    def relations(*links):
        rows = "".join(
            f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" {target}/>' for kind, target in links
        )
        return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{rows}</Relationships>'

    types = {"document": "document.main", "header": "header", "footnotes": "footnotes"}
    section = '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    parts = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        + "".join(
            f'<Override PartName="/word/{n}.xml" ContentType="{_WORD}.{t}+xml"/>' for n, t in types.items()
        )
        + "</Types>",
        "_rels/.rels": relations(("officeDocument", 'Target="word/document.xml"')),
        "word/_rels/document.xml.rels": relations(
            ("header", 'Target="header.xml"'),
            ("footnotes", 'Target="footnotes.xml"'),
            ("hyperlink", 'Target="https://example.org/terms" TargetMode="External"'),
        ),
        "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{body}{section}</w:body></w:document>",
        "word/header.xml": f"<w:hdr {_NAMESPACES}>{header or paragraph()}</w:hdr>",
        "word/footnotes.xml": f'<w:footnotes {_NAMESPACES}><w:footnote w:id="1">{footnote or paragraph()}'
        "</w:footnote></w:footnotes>",
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (parts | dict(extra)).items():
            archive.writestr(name, content)
    return output.getvalue()


def part_of(data, name="word/document.xml"):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read(name).decode()
