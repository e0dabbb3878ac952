"""The command line without a model: whatever can be refused is refused before one is loaded."""

import argparse
import subprocess
import sys
from pathlib import Path

import pytest

from inkhorn.cli.commands import generate
from inkhorn.cli.main import COMMANDS
from inkhorn.cli.option_flags import options_from
from inkhorn.decoding.options import OPTIONS
from tests.support.command_line import status_of
from tests.support.translating import word_file


@pytest.fixture
def parser():
    parser = argparse.ArgumentParser()
    generate.add_arguments(parser)
    return parser


def test_help_imports_no_heavy_library():
    code = (
        "import contextlib, sys; from inkhorn.cli.main import COMMANDS, main\n"
        "for name in COMMANDS:\n"
        "    with contextlib.suppress(SystemExit): main([name, '--help'])\n"
        "assert not sys.modules.keys() & {'numpy', 'onnx', 'onnxruntime', 'huggingface_hub'}"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("usage: inkhorn ") == len(COMMANDS)


def test_every_option_that_can_be_written_is_a_flag(parser):
    missing = OPTIONS.keys() - vars(parser.parse_args(["Hi"])).keys()
    assert missing == {"processors", "on_token"}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        (
            "--num-beams 4 --top_p=0.5 --length-penalty -1",
            {"num_beams": 4, "top_p": 0.5, "length_penalty": -1},
        ),
        ("--no-do-sample --truncate", {"do_sample": False, "truncate": True}),
        ("--bad-words a,b --bad-words c", {"bad_words": ["a,b", "c"]}),
        ("--suppress-tokens 5,6 --suppress-tokens [7]", {"suppress_tokens": [5, 6, 7]}),
        ("--force-words-ids [[7,8],[[5],[6]]]", {"force_words_ids": [[7, 8], [[5], [6]]]}),
        ("--early-stopping --shortcuts False", {"early_stopping": True, "shortcuts": False}),
        (
            "--early-stopping never --shortcuts drafts,refill",
            {"early_stopping": "never", "shortcuts": ["drafts", "refill"]},
        ),
    ],
)
def test_flags_become_options(parser, flags, options):
    assert options_from(parser.parse_args(["Hi", *flags.split()])) == options


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("", 2, "commands:"),
        ("summarise", 2, "Did you mean summarize?"),
        ("generate Hi --max-new-token 5", 2, "Did you mean --max-new-tokens?"),
        ("generate Good morning", 2, "Put quotes"),
        ("generate Hi --num-beams many", 2, "--num-beams"),
        ("generate Hi --precision int4", 2, "int8"),
        ("generate Hi --top-p 7", 1, "top_p must be a number from 0 to 1"),
        ("generate Hi --bad-words-ids [[1", 1, "bad_words_ids must be"),
        ("generate Hi --trace gone/trace.json", 1, "there is no folder"),
        ("translate gone.txt --to de", 1, "gone.txt: No such file"),
        ("translate . --to de", 1, "Add -o FOLDER"),
        ("translate paper.pdf --to de -o out.txt", 1, "PDF is damaged"),
        ("summarize paper.pdf", 1, "PDF is damaged"),
        ("translate text.txt --to de -o gone/out.txt", 1, "there is no folder"),
        ("summarize text.txt -o .", 1, "is a folder"),
        ("summarize text.txt -o ./text.txt", 1, "which is the input"),
        ("translate text.txt --to de -o out.docx", 1, "Name a .txt file"),
        ("summarize text.txt -o out.DOCX", 1, "Name a .txt file"),
        ("translate letter.docx --to de -o out.txt", 1, "Name a .docx"),
        ("translate text.txt --encoding klingon", 2, "such as windows-1250"),
        ("translate text.txt --encoding utf-32", 1, "damaged"),
        ("generate Hi --encoding utf-8", 1, "is for standard input"),
        ("generate caf\udce9", 2, "the locale's encoding"),
        ("chat --system caf\udce9", 2, "the locale's encoding"),
        ("generate Hi --threads 5000", 1, "threads must be a count up to"),
        ("translate /dev/zero", 1, "the limit is 50 MB"),
        ("summarize /dev/zero", 1, "the limit is 50 MB"),
        ("translate \x1b[2J.txt", 1, r"\x1b[2J.txt: No such file"),
        ("translate text.txt --\x1b[2J", 2, r"Unknown option --\x1b[2J"),
        ("summarize text.txt \x1b]0;title\x07", 2, r"Too many arguments: \x1b]0;title\x07"),
        ("convert somewhere", 2, "--out"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(command, status, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("paper.pdf").write_bytes(b"%PDF-1.7")
    Path("text.txt").write_text("Hello.")
    Path("letter.docx").write_bytes(word_file(""))
    assert status_of(command.split()) == status
    printed = capsys.readouterr()
    assert message in printed.err
    assert printed.out == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["letter.docx", "paper.pdf", "text.txt"]
