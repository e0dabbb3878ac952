"""Writes golden/tokenizers.json. Run it from the checkout, where transformers 4.55.4 is installed:

python -m tests.oracle.make_tokenizer_golden
"""

import json
import tempfile
from pathlib import Path

from transformers import AutoTokenizer

from tests.support.tokenizer_folders import NAMES, tokenizer_files

TEXTS = [
    "",
    " ",
    "\n",
    "The ferry leaves at 7:45, so don't be late!",
    "Größere Änderungen müssen wir früh prüfen.",
    "Où est passée l’horloge de grand-père ? « Là-bas. »",
    "Și țăranii au plecat în zori.",
    "Señor Núñez paid ¥500 for {name} 😀",
    "café",
    "cafe\u0301",
    "---",
    "42",
    "https://example.org/a?b=1&c=%20",
    "THIS AGREEMENT IS MADE BETWEEN THE PARTIES.",
    "The room was clean but the breakfast was cold.",
    "  two  spaces,\ta tab\r\nand a line end ",
    "ends with a no-break space\xa0",
    "zero\u200bwidth, ﬁ, ½ and a next line\x85here",
    "a\x00b",
    "\ufeffstarts with a byte order mark, and goes on",
    "日本語のテキスト 한국어 👩‍💻",
    "def f(x):\n    return x**2  # 1,000,000\n\n",
    "one</s>two </s> three <pad><unk>",
    "Fill <extra_id_0> and<extra_id_99>, not <extra_id_100>.",
    "<s>A <mask> here<|endoftext|>",
    "<|im_start|>user\n\nHi <|im_end|>\n",
    ">>de<< Good morning.",
    ">>xx<< No such language",
]

CONVERSATIONS = [
    [{"role": "user", "content": "Hello"}],
    [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "\n\n {{ 7 * 7 }} & <b> é "}],
    [
        {"role": "user", "content": "Is 2 <"},
        {"role": "assistant", "content": ""},
        {"role": "user", "content": "...3? 😀\n"},
    ],
]

# Beside the checkpoint's own: white space control, filters, loop controls, tokens and training marks.
OTHER_TEMPLATE = """{{ bos_token }}
{% for message in messages %}
    {% if message.role == 'system' %}{% continue %}{% endif %}
    {% generation %}
{{ message.role | upper }}: {{ message.content | trim | tojson }}{{ eos_token }}
    {% endgeneration %}
{% endfor %}
{% if tools is none and add_generation_prompt %}ASSISTANT:{% endif %}
"""


def load_oracle(name):
    with tempfile.TemporaryDirectory() as folder:
        for file, data in tokenizer_files(name).items():
            Path(folder, file).write_bytes(data)
        return AutoTokenizer.from_pretrained(folder)


def expect(tokenizer, texts):
    ids = tokenizer(texts).input_ids
    special = tokenizer.all_special_tokens
    targets = tokenizer(text_target=texts, add_special_tokens=False).input_ids
    return {
        "ids": ids,
        "decoded": tokenizer.batch_decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False),
        # A target is plain text, which transformers cannot encode if it holds a special token.
        "targets": [
            None if any(token in text for token in (*special, ">>")) else target
            for text, target in zip(texts, targets, strict=True)
        ],
        "special": {token: tokenizer.convert_tokens_to_ids(token) for token in special[:5]},
    }


def chats(tokenizer):
    return [
        {
            "template": template,
            "messages": messages,
            "text": tokenizer.apply_chat_template(messages, None, None, template, True, tokenize=False),
            "ids": tokenizer.apply_chat_template(messages, None, None, template, True),
        }
        for template in (None, OTHER_TEMPLATE)
        for messages in CONVERSATIONS
    ]


if __name__ == "__main__":
    golden = {"texts": TEXTS, "chats": chats(load_oracle("smollm2"))}
    golden |= {name: expect(load_oracle(name), TEXTS) for name in NAMES}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in golden.items())
    (Path(__file__).parent / "golden" / "tokenizers.json").write_text(f"{{\n{lines}\n}}\n")
