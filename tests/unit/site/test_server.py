"""`inkhorn serve`, and what `inkhorn build` refuses before it starts."""

import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from inkhorn.cli.commands.build import host_warnings
from inkhorn.cli.main import main
from tests.support.hosts import serving


@pytest.fixture
def folder(tmp_path):
    site = tmp_path / "site"
    (site / "static").mkdir(parents=True)
    for name in ("index.html", "inkhorn-site.json", "static/a b.wasm", ".hidden"):
        (site / name).write_text(name)
    (tmp_path / "secret.txt").write_text("secret")
    (site / "link.txt").symlink_to(tmp_path / "secret.txt")
    return site


def get(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()
    finally:
        connection.close()


def refusal(capsys, *argv):
    assert main([str(part) for part in argv]) != 0
    message = capsys.readouterr().err
    assert "Traceback" not in message
    return message


def test_the_command_listens_on_loopback_prints_its_address_and_ends_quietly(folder):
    command = [sys.executable, "-m", "inkhorn", "serve", folder, "--port", "0"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell starts its background jobs with Ctrl-C ignored.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, **options) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            assert urlsplit(url).hostname == "127.0.0.1"
            assert get(url, "/")[2] == b"index.html"
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (0, "")


def test_files_come_with_their_types_and_the_headers_for_threads(folder):
    with serving(folder) as url:
        status, headers, body = get(url, "/static/a%20b.wasm?x=1")
    assert (status, headers["Content-Type"], body) == (200, "application/wasm", b"static/a b.wasm")
    assert headers["Cross-Origin-Embedder-Policy"] == "require-corp"
    assert "connect-src 'self'" in headers["Content-Security-Policy"]


def test_nothing_outside_the_site_is_served_and_no_folder_is_listed(folder):
    outside = ["/../secret.txt", "/%2e%2e/secret.txt", "/static/..%2f..%2fsecret.txt", "/..\\secret.txt"]
    outside += [f"/{folder.parent}/secret.txt", "/link.txt", "/.hidden", "/static/", "/%00", "/" + "a" * 5000]
    with serving(folder) as url:
        assert {path: status for path in outside if (status := get(url, path)[0]) != 404} == {}


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("http://localhost:8888", True),
        ("https://example.org", False),
        ("http://localhost.example.org", False),
    ],
)
def test_only_pages_on_this_machine_may_read_across_origins(folder, origin, allowed):
    with serving(folder) as url:
        headers = get(url, "/", Origin=origin)[1]
    assert headers["Access-Control-Allow-Origin"] == (origin if allowed else None)


def test_a_busy_port_is_reported_before_any_build(folder, capsys):
    with serving(folder) as url:
        port = urlsplit(url).port
        assert refusal(capsys, "serve", "--port", port).endswith("in use. Choose another with --port.\n")


def test_an_impossible_port_and_a_folder_with_no_site_are_reported(folder, capsys):
    assert "70000" in refusal(capsys, "serve", folder, "--port", 70000)
    assert "not a built site" in refusal(capsys, "serve", folder / "static", "--port", 0)


def test_a_missing_npm_is_reported_and_nothing_is_written(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "npm was not found" in refusal(capsys, "build", "--out", tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_a_build_refuses_to_write_over_someone_elses_files(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert "index.html that Inkhorn did not make" in refusal(capsys, "build", "--out", tmp_path)
    assert "is a file" in refusal(capsys, "build", "--out", tmp_path / "index.html")
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_site_past_a_hosts_limits_gets_warnings():
    assert list(host_warnings({f"{number}.bin": 25 * 2**20 for number in range(38)})) == []
    file, whole = host_warnings({"a.bin": 10**9, "b.bin": 1})
    assert "a.bin" in file and "Cloudflare" in file and "GitHub" in whole
