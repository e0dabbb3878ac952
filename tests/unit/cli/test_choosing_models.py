"""The command without --model, against a Hub on loopback that refuses Opus-MT."""

import hashlib
import json
import os
import re
import subprocess
import sys

from tests.support.command_line import status_of
from tests.support.hosts import hosting
from tests.support.tiny_checkpoints import write_checkpoint

MODEL, COMMIT = "google-t5/t5-small", "a" * 40
TASKS = {"task_specific_params": {"translation_en_to_de": {"prefix": "translate English to German: "}}}
# The Hub's client reads its address on import, so the commands run apart, one for each line that is sent.
COMMANDS = """
import contextlib, io, json, sys
from inkhorn.cli.main import main
for line in sys.stdin:
    with contextlib.redirect_stderr(io.StringIO()) as err:
        status = main(["translate", "in.txt", "-o", "out.txt", "--precision", "fp32", *line.split()])
    print(json.dumps([status, err.getvalue()]), flush=True)
"""


def test_the_next_model_is_taken_and_named_once_and_only_an_upgrade_asks_the_hub_again(tmp_path):
    checkpoint = write_checkpoint("t5", tmp_path / "checkpoint", change=TASKS)
    tags = {file.name: hashlib.sha1(file.read_bytes()).hexdigest() for file in checkpoint.iterdir()}
    listing = [
        {"type": "file", "path": name, "oid": tags[name], "size": (checkpoint / name).stat().st_size}
        for name in tags
    ]

    def answer(path, reply):
        if "opus-mt" in path:
            reply.status = 403
        elif path.startswith("/api/"):
            reply.status = 200
            reply.body = json.dumps(listing if "/tree/" in path else {"id": MODEL, "sha": COMMIT}).encode()
        elif reply.status == 200:
            reply.headers |= {"X-Repo-Commit": COMMIT, "ETag": f'"{tags[path.rpartition("/")[2]]}"'}

    (tmp_path / "in.txt").write_text("250")
    places = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "INKHORN_CACHE")}
    with (
        hosting(checkpoint, f"/{MODEL}/resolve/main/") as hub,
        subprocess.Popen(
            [sys.executable, "-c", COMMANDS],
            cwd=tmp_path,
            env=os.environ | places | {"HF_ENDPOINT": hub.origin},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as commands,
    ):
        hub.mounts[f"/{MODEL}/resolve/{COMMIT}/"], hub.tamper = checkpoint, answer

        def translate(flags):
            hub.requests.clear()
            print(flags, "--threads 1", file=commands.stdin, flush=True)
            status, err = json.loads(commands.stdout.readline())
            return status, err, {path.split("/")[2] for _, path, _ in hub.requests if "/resolve/" in path}

        notice = f"did not give Helsinki-NLP/opus-mt-en-de. So English to German uses {MODEL}, whose"
        status, err, asked = translate("--to de")
        assert (status, err.count(notice), asked) == (0, 1, {"opus-mt-en-de", "t5-small"}), err
        status, err, asked = translate("--to de")
        assert (status, "opus-mt" in err, hub.requests) == (0, False, [])
        assert re.search(r"are rough\. .*--upgrade looks for a better model\.", err)
        status, err, asked = translate("--to de --upgrade")
        assert (status, notice in err, asked) == (0, True, {"opus-mt-en-de"})
        status, err, asked = translate("--from de --to zh")
        assert (status, asked) == (1, {"opus-mt-en-zh"}), "nothing is fetched for a route that fails"
        assert "from English (en) to Chinese (zh). The Hugging Face Hub did not give" in err


def test_languages_lists_each_directions_models_best_first(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path))
    assert status_of(["languages", "German"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[1:3]]
    assert [(row[5], row[-1]) for row in rows] == [
        ("Helsinki-NLP/opus-mt-de-en", "unverified"),
        ("google/flan-t5-base", "rough"),
    ]
    assert status_of(["languages", "klingon"]) == 1
