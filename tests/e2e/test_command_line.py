"""The `inkhorn` command as a person runs it, with the real t5-small."""

import json
import os
import pty
import signal
import subprocess
import sys
import termios

import pytest

from inkhorn.cli.main import main
from tests.support.command_line import shell
from tests.support.tiny_checkpoints import write_checkpoint

INKHORN = [sys.executable, "-m", "inkhorn"]
T5 = "google-t5/t5-small"
ONE_SENTENCE = (
    f"inkhorn: English to German, with {T5}. Translations by {T5} are rough.\n"
    "inkhorn: 1 sentence: 1 ok, 0 unsure, 0 doubtful, 0 kept.\n"
)
PROMPT = "translate English to German: Good morning."


def run(capsys, *argv):
    status = main([*map(str, argv), "--threads", "1"])
    return status, *capsys.readouterr()


def test_bytes_in_any_usual_encoding_come_out_as_utf8_in_any_locale():
    done = subprocess.run(
        [*INKHORN, "translate", "-m", T5, "--to", "de", "--threads", "1"],
        input="The house is very big.\r\n".encode("utf-16"),
        env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=False,
    )
    assert (done.returncode, done.stdout.decode()) == (0, "Das Haus ist sehr groß.\r\n")
    assert done.stderr.decode() == ONE_SENTENCE


def test_a_file_is_translated_into_a_file(tmp_path, capsys):
    cue = "1\n00:00:01,000 --> 00:00:02,000\n"
    (tmp_path / "in.srt").write_text(f"{cue}Good morning.\n")
    assert run(
        capsys, "translate", tmp_path / "in.srt", "-m", T5, "--to", "de", "-o", tmp_path / "out.srt"
    ) == (
        0,
        "",
        ONE_SENTENCE,
    )
    assert (tmp_path / "out.srt").read_text() == f"{cue}Guten Morgen.\n"


def test_generate_prints_text_or_json_and_saves_a_trace(tmp_path, capsys):
    assert run(capsys, "generate", PROMPT, "--trace", tmp_path / "trace.json") == (0, "Guten Morgen.\n", "")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    _, out, _ = run(capsys, "generate", PROMPT, "--num-beams", 3, "--num-return-sequences", 2, "--logprobs")
    best, second = map(json.loads, out.splitlines())
    assert best["text"] == "Guten Morgen." != second["text"]
    assert len(best["logprobs"]) == len(best["token_ids"])


def test_generate_takes_a_schema_from_a_file_and_says_when_it_closed_the_value_early(tmp_path, capsys):
    path = tmp_path / "schema.json"
    path.write_text('{"type": "string", "pattern": "^Guten"}', encoding="utf-16")
    status, out, err = run(capsys, "generate", PROMPT, "--json-schema", path, "--max-new-tokens", 4)
    assert status == 0 and json.loads(out).startswith("Guten") and "closed early" in err
    assert run(capsys, "generate", PROMPT, "--choices", "Danke.", "Guten Morgen.")[1] == "Guten Morgen.\n"
    status, out, err = run(capsys, "generate", PROMPT, "--json-schema", '{"type": "object"}')
    assert status != 0 and not out and "vocabulary cannot write" in err


def test_a_summary_is_shorter_and_about_the_text(tmp_path, capsys):
    text = (
        "The town library will close for six weeks from the first of June while its roof is replaced. "
        "Books that are on loan may be kept until it opens again, and no fines will be charged. "
        "A van with a small collection will stop at the market on Tuesdays and Fridays. "
        "The council said that the old roof had leaked for years and had damaged the local archive."
    )
    (tmp_path / "news.md").write_text(f"# Notice\n\n{text}\n")
    status, out, _ = run(capsys, "summarize", tmp_path / "news.md")
    assert status == 0
    assert "library" in out
    assert len(out) < len(text) * 0.7
    questions = "How long will the library close?", "Who won the match?"
    status, out, _ = run(capsys, "ask", tmp_path / "news.md", *questions, "-m", "google-t5/t5-small")
    quote = f"“{text[: text.index('. ') + 1]}” (line 3)"
    expected = [questions[0], "six weeks", quote, "", questions[1], "The document does not say."]
    assert (status, out.splitlines()) == (0, expected)


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["translate", os.devnull, "-m", T5, "--to", "xx"], "It knows de, fr, ro"),
        (["generate", "word " * 2000], "2001 tokens"),
        (["generate", PROMPT, "--model", "not a model"], "Unknown model"),
        (["chat", "--model", "google-t5/t5-small"], "no chat template"),
    ],
)
def test_what_a_model_cannot_do_gets_a_message(capsys, argv, message):
    status, out, err = run(capsys, *argv)
    assert (status, out) == (1, "")
    assert message in err


def test_a_closed_pipe_ends_the_command_quietly():
    command = [*INKHORN, "generate", PROMPT, "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_terminal_shows_a_bar_and_ctrl_c_leaves_the_output_as_it_was(tmp_path):
    source, output = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_text(" ".join(f"The train number {n} leaves in the morning." for n in range(3000)))
    output.write_text("old")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [*INKHORN, "translate", source, "-m", T5, "--to", "de", "-o", output, "--threads", "1"]
    with subprocess.Popen(command, stderr=theirs) as process, open(ours, "rb", buffering=0) as terminal:  # noqa: PTH123
        os.close(theirs)
        shown = b""
        while b"/3000" not in shown:
            shown += terminal.read(4096)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        shown += terminal.read(65536)
    assert shown.rstrip().endswith(b"inkhorn: Stopped.")
    assert b"Traceback" not in shown
    assert output.read_text() == "old"
    assert set(tmp_path.iterdir()) == {source, output}


@pytest.mark.parametrize(
    "line",
    [
        f"inkhorn translate long.txt -m {T5} --to de --threads 1 > out.txt",
        "inkhorn inspect google-t5/t5-small --threads 1 > out.txt",
        "inkhorn translate --help > out.txt",
        "inkhorn generate Hi --threads 1 --trace out.json",
    ],
)
def test_output_that_is_cut_short_is_an_error(tmp_path, line):
    (tmp_path / "long.txt").write_text("Good morning.\n\n" * 200)
    # At this limit the system takes a part of a write, as it does when a disk fills up.
    status, _, err = shell(
        f"ulimit -f 1; {line}", tmp_path, PYTHONUNBUFFERED="1", PYTHONDONTWRITEBYTECODE="1"
    )
    assert status == 1
    assert err in ("inkhorn: Standard output: File too large.\n", "inkhorn: out.json: File too large.\n")
    assert {path.name for path in tmp_path.iterdir()} <= {"long.txt", "out.txt"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "translate in.txt --to de --threads 1 -o out.txt <&- >&- 2>&- && cat out.txt",
            (0, "Guten Morgen.", ""),
        ),
        ("translate gone.txt 2>&-", (1, "", "")),
        ("translate gone.txt 2>/dev/full", (1, "", "")),
        (
            "generate Hi >&-",
            (1, "", "inkhorn: Standard output is closed, so the result has nowhere to go.\n"),
        ),
        ("chat <&-", (1, "", "inkhorn: Standard input is closed, so there is nothing to read.\n")),
    ],
)
def test_a_closed_stream_gives_no_traceback(tmp_path, line, expected):
    (tmp_path / "in.txt").write_text("Good morning.")
    assert shell(f"inkhorn {line}", tmp_path) == expected


def test_a_piped_conversation_gets_a_reply_to_each_message(tmp_path):
    write_checkpoint("llama", tmp_path / "llama")
    line = r"printf 'Hi\n/retry\n/clear\nHi\n/exit\nHi\n' | inkhorn chat -m ./llama --max-new-tokens 1"
    status, out, err = shell(f"{line} --precision fp32 --threads 1", tmp_path, INKHORN_CACHE=str(tmp_path))
    assert (status, err) == (0, "")
    assert out == f"{out.splitlines()[0]}\n" * 3


def test_a_models_name_cannot_command_a_terminal(tmp_path, capsys):
    checkpoint, out = write_checkpoint("t5", tmp_path / "\x1b[2J"), tmp_path / "out"
    assert main(["convert", str(checkpoint), "--out", str(out), "--precision", "fp32"]) == 0
    assert main(["inspect", str(out), "--threads", "1"]) == 0
    printed = "".join(capsys.readouterr())
    assert "\x1b" not in printed
    assert printed.count(r"\x1b[2J") == 2
