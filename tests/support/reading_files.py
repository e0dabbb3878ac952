"""What a reader makes of a file, and translators that try to break one."""

import random

from inkhorn.documents.formats.table import read_document
from inkhorn.tasks.translation.translate import translate_file
from tests.support.translating import FunctionModel, backwards

_MARKUP = [
    *(
        "<script>",
        "</p>",
        "<!--",
        "]]>",
        "&amp;",
        "&",
        '"',
        "'",
        "<",
        ">",
        "{a}",
        "{",
        "}",
        "{{",
        "\\",
        "%s",
        "%",
    ),
    *(",", ";", "=1+1", "@a", "*", "`", "[a](b)", "import"),
]


def writing_markup(seed):
    """A translator that puts syntax between the words."""

    def answer(sentence):
        choose = random.Random(f"{seed}{sentence}")
        words = backwards(sentence).split()
        words.insert(choose.randrange(len(words)), choose.choice(_MARKUP))
        return " ".join(words)

    return answer


async def prose_in(name, text):
    """The words of each passage."""
    document = await read_document(text.encode(), name)
    return [" ".join(each.prose().split()) for each in document.passages]


async def omissions_in(name, data):
    document = await read_document(data.encode() if isinstance(data, str) else data, name)
    return [(document.place(line), reason) for line, reason in document.omissions]


async def translated(name, data, answer=backwards, to="de", on_warning=lambda warning: None):
    model = FunctionModel(answer, targets=(to,))
    return await translate_file(model, data, name, to, on_warning=on_warning)
