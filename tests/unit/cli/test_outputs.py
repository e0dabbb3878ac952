"""No file is overwritten unasked, and none gets a name that lies."""

import os
import stat
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from inkhorn import ModelError
from inkhorn.cli.outputs import write_output
from tests.support.command_line import status_of
from tests.support.translating import word_file

ACCEPTED = "Unknown model"  # the next thing to fail


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives the message of a line, which may have `<` and `>>`. It must fail and change no file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path / "cache"))
    cue = "00:00:01,000 --> 00:00:02,000\nHello.\n"
    texts = {"talk.srt": f"1\n{cue}", "talk.vtt": f"WEBVTT\n\n{cue.replace(',', '.')}", "empty": ""}
    texts["old-trace.json"] = '{"traceEvents": []}'
    models = (
        "model/inkhorn.json model/merges.txt model/onnx/a.onnx cache/models/t5/a.bin models--a--b/blobs/1"
    )
    for name in f"in.txt notes.md other.json model/result.txt {models}".split():
        texts[name] = "Hello."
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for name in ("a.docx", "macros.docm"):
        Path(name).write_bytes(word_file(""))
    Path("soft.txt").symlink_to("in.txt")
    Path("hard.txt").hardlink_to("in.txt")
    Path("weights").hardlink_to("model/onnx/a.onnx")
    Path("dangling").symlink_to("new.txt")
    Path("loop").symlink_to("loop")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(line):
        words, before = line.split(), contents()
        with ExitStack() as files, monkeypatch.context() as patch:
            for sign, stream, mode in ((">>", "stdout", "a"), ("<", "stdin", "r")):
                if sign in words:
                    patch.setattr(sys, stream, files.enter_context(Path(words[-1]).open(mode)))
                    words = words[:-2]
            patch.setattr("inkhorn.api.load", no_model)
            patch.setattr("inkhorn.tracing.Trace.to_json", lambda trace: b'{"traceEvents": []}')
            assert status_of(words) == 1
        assert contents() == before
        return capsys.readouterr().err

    return run


async def no_model(*arguments, **options):
    raise ModelError(ACCEPTED)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("translate in.txt --trace in.txt", "which is the input"),
        ("translate in.txt --trace hard.txt", "which is the input"),
        ("translate in.txt -o soft.txt", "which is the input"),
        ("summarize soft.txt -o hard.txt", "which is the input"),
        ("translate -o in.txt < in.txt", "which is the input"),
        ("summarize --trace soft.txt < in.txt", "which is the input"),
        ("generate - --trace in.txt < in.txt", "which is the input"),
        ("translate in.txt >> hard.txt", "which is the input"),
        ("chat < in.txt >> in.txt", "which is the input"),
        ("translate in.txt -o new.txt --trace ./new.txt", "both the trace and the result"),
        ("translate in.txt -o new.txt --trace dangling", "both the trace and the result"),
        ("generate Hi --trace empty >> empty", "both the trace and the result"),
        ("generate Hi --trace -", "needs a file's name"),
        ("generate Hi --trace notes.md", "holds something else"),
        ("inspect model --trace other.json", "holds something else"),
        ("inspect model --trace model/inkhorn.json", "a model's files"),
        ("translate in.txt -m model -o model/merges.txt", "a model's files"),
        ("translate in.txt -m model -o weights", "a model's files"),
        ("generate Hi -m model >> model/inkhorn.json", "a model's files"),
        ("translate in.txt -o cache/models/t5/a.bin", "a model's files"),
        ("translate in.txt -o models--a--b/blobs/1", "a model's files"),
        ("translate in.txt -o loop", "symbolic links"),
        ("translate in.txt -m model -o model/result.txt", ACCEPTED),
        ("translate -m model in.txt -o notes.md --trace old-trace.json", ACCEPTED),
        ("translate -m model in.txt -o /dev/null --trace /dev/null", ACCEPTED),
    ],
)
def test_no_file_is_overwritten_unasked(run, line, message):
    assert message in run(line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("translate talk.srt -o new.vtt", "Name a .srt file"),
        ("translate talk.srt -o new.txt", "Name a .srt file"),
        ("translate -o NEW.SRT < talk.vtt", "Name a .vtt file"),
        ("translate a.docx -o new.pdf", "Name a .docx file"),
        ("translate a.docx -o new.doc", "Name a .docx file"),
        ("translate macros.docm -o new.docx", "Name a .docm file"),
        ("translate notes.md -o new.html", "Name a .md file"),
        ("translate in.txt -o new.xlsx", "Name a .txt file"),
        ("summarize talk.srt -o new.srt", "Name a .txt file"),
        ("summarize in.txt -o new.json", "Name a .txt file"),
        ("summarize a.docx -o new.md --style abstract", ACCEPTED),
        ("translate -m model notes.md -o new.markdown", ACCEPTED),
        ("translate -m model in.txt -o in.de", ACCEPTED),
        ("translate -m model in.txt -o in.pl", ACCEPTED),
        ("translate -m model -o new.docx < a.docx", ACCEPTED),
    ],
)
def test_a_name_that_promises_another_format_is_refused(run, line, message):
    assert message in run(line)


def test_an_output_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch):
    target, link = tmp_path / "private.txt", tmp_path / "link.txt"
    target.write_bytes(b"old")
    target.chmod(0o600)
    link.symlink_to(target)
    write_output(link, b"new")
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode), link.is_symlink()) == (
        b"new",
        0o600,
        True,
    )

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"private\.txt"):
        write_output(target, b"newer")
    assert target.read_bytes() == b"new"
    assert set(tmp_path.iterdir()) == {target, link}


def test_a_descriptor_that_was_opened_for_appending_keeps_what_it_had(tmp_path):
    (log := tmp_path / "log").write_text("old ")
    with log.open("a") as file:
        write_output(Path(f"/dev/fd/{file.fileno()}"), b"new")
    assert log.read_text() == "old new"
