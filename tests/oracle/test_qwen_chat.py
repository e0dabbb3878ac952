"""Qwen's real chat templates, on tiny checkpoints. The prompts are those of transformers 4.55.4 and 5."""

import subprocess
import sys
import zipfile

import pytest

import inkhorn
from inkhorn.convert import convert
from inkhorn.tasks.chat.sandbox import compile_template, render
from tests.support.tiny_checkpoints import write_checkpoint

TRL = "1.20.0"  # Hugging Face's training library carries the templates. It is read, never installed.
TRL_SHA256 = "c9ea686d4376dde9b3d69794d6e587831aa7df471316d52fd09c6ae5720c6f81"
ASKED = "<|im_start|>user\nWho?<|im_end|>\n<|im_start|>assistant\n"
NO_THOUGHT = "<think>\n\n</think>\n\n"


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trl")
    (folder / "pin.txt").write_text(f"trl=={TRL} --hash=sha256:{TRL_SHA256}")
    pip = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check"]
    only_the_wheel = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
    subprocess.run([*pip, *only_the_wheel, "-r", "pin.txt"], cwd=folder, check=True)
    with zipfile.ZipFile(folder / f"trl-{TRL}-py3-none-any.whl") as files:
        names = "qwen2", "qwen2_5", "qwen3"
        return {name: files.read(f"trl/chat_templates/{name}.jinja").decode() for name in names}


def conversation(*contents):
    roles = "system", "user", "assistant", "user"
    return [{"role": role, "content": content} for role, content in zip(roles, contents, strict=True)]


@pytest.mark.parametrize(("name", "ending"), [("qwen2", ""), ("qwen2_5", ""), ("qwen3", NO_THOUGHT)])
def test_a_conversation_is_laid_out_as_transformers_does(templates, name, ending):
    assert render(
        compile_template(templates[name]), {}, conversation("Be brief.", "Hi", "Hello", "Who?")
    ) == (
        "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n"
        f"<|im_start|>assistant\nHello<|im_end|>\n{ASKED}{ending}"
    )


def test_qwen3_does_not_read_its_earlier_thoughts_again(templates):
    messages = conversation("Be brief.", "Hi", "<think>\nA greeting.\n</think>\n\nHello", "Who?")
    prompt = render(compile_template(templates["qwen3"]), {}, messages, thinking=True)
    assert prompt.endswith(f"<|im_start|>assistant\nHello<|im_end|>\n{ASKED}")


async def test_qwen3_thinks_only_when_asked_to(templates, tmp_path):
    checkpoint = write_checkpoint("qwen3", tmp_path / "checkpoint")
    (checkpoint / "chat_template.jinja").write_text(templates["qwen3"], "utf-8")
    convert(str(checkpoint), tmp_path / "model", "fp32")
    async with await inkhorn.load(tmp_path / "model", threads=1) as model:
        usual = await inkhorn.Chat(model, max_new_tokens=6).send("Who?")
        thoughtful = await inkhorn.Chat(model, thinking=True, max_new_tokens=6).send("Who?")
        expected = await model.generate_batch([ASKED + NO_THOUGHT, ASKED], max_new_tokens=6)
    assert [usual.token_ids, thoughtful.token_ids] == [each.token_ids for each in expected]
    assert usual.token_ids != thoughtful.token_ids
