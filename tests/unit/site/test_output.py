"""A rebuild loses nothing of the user's, and a site comes through git whole."""

import hashlib
import json
import os
import signal
import subprocess
import sys

import pytest

from inkhorn import InkhornError
from inkhorn.site.entries import host_files
from inkhorn.site.files import read_files, write_files
from inkhorn.site.git import git_files, ignored_files
from inkhorn.site.ledger import LEDGER
from inkhorn.site.output import SiteWriter

KILLED_BUILD = """
import os, pathlib, signal, sys
from inkhorn.site.output import SiteWriter
replace = pathlib.Path.replace
pathlib.Path.replace = lambda path, to: os.kill(os.getpid(), 9) if to.name == "b" else replace(path, to)
output = SiteWriter(pathlib.Path(sys.argv[1]))
output.add({"index.html": b"killed", "static/killed/a": b"a", "static/killed/b": b"b"})
output.save()
"""


def build(root, version="one"):
    output = SiteWriter(root)
    output.add({f"models/{version}/w.bin": b"first\nsecond\n", "wheels/a.whl": b"PK\n"})
    output.add_hashed({"a.js": f"// {version}\r\nlet a;\n".encode(), "lib/a.whl": b"PK\n"})
    output.add_settings(host_files() | git_files())
    output.add({"index.html": f"{version}\n".encode(), "inkhorn-site.json": b"{}"})
    return output.save()


def contents(root):
    return {name: data for name, data in read_files(root, "**/*").items() if not name.startswith(".git/")}


def fresh(tmp_path, version="two"):
    build(tmp_path / "fresh", version)
    return contents(tmp_path / "fresh")


@pytest.fixture
def site(tmp_path):
    build(tmp_path / "site")
    return tmp_path / "site"


def git(folder, *arguments):
    settings = ["-c", "core.autocrlf=true", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(
        ["git", *settings, *arguments], cwd=folder, env=environment, check=True, capture_output=True
    )


def test_a_rebuild_removes_its_own_stale_files_and_no_others(site, tmp_path):
    write_files(site, {"models/mine.bin": b"mine"})
    assert build(site, "two") == []
    assert contents(site) == fresh(tmp_path) | {"models/mine.bin": b"mine"}


def test_edited_settings_and_edited_stale_files_are_kept_and_named(site):
    edits = {"_headers": b"/*\n  X-Mine: 1\n", "models/one/w.bin": b"tuned"}
    write_files(site, edits)
    assert build(site, "two") == sorted(edits)
    assert build(site, "three") == ["_headers"]
    assert edits.items() <= contents(site).items()


@pytest.mark.parametrize("name", ["index.html", "wheels/a.whl", "models/two/w.bin"])
def test_a_file_that_would_be_replaced_stops_the_build_before_it_writes(site, name):
    write_files(site, {name: b"mine"})
    before = contents(site)
    with pytest.raises(InkhornError, match=f"not as it wrote them: {name}. Nothing was written"):
        build(site, "two")
    assert contents(site) == before


def test_a_cut_shard_and_changed_line_ends_are_mended(site, tmp_path):
    write_files(site, {"models/one/w.bin": b"fir", "index.html": b"one\r\n"})
    assert build(site) == []
    assert contents(site) == fresh(tmp_path, "one")


def test_what_a_killed_build_left_is_swept(site, tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED_BUILD, site]).returncode == -signal.SIGKILL
    assert build(site, "two") == []
    assert contents(site) == fresh(tmp_path)
    assert list(site.glob(".inkhorn-partial*")) == []


@pytest.mark.parametrize("edited", [None, "_headers", "index.html"])
def test_a_site_with_a_ledger_of_format_1_is_known_by_its_listings(tmp_path, edited):
    listing = json.dumps({"index.html": {"size": 3, "sha256": hashlib.sha256(b"old").hexdigest()}}).encode()
    folder = f"static/{hashlib.sha256(listing).hexdigest()[:16]}/"
    files = {f"{folder}files.json": listing, f"{folder}index.html": b"old", "index.html": b"old"}
    files |= {"inkhorn-site.json": b'{"format": 1}', "_headers": b"", ".nojekyll": b""}
    site = tmp_path / "site"
    write_files(site, files | {LEDGER: "\n".join(files).encode(), ".index.html.partial": b"ol"})
    write_files(site, {edited: b"mine"} if edited else {})
    if edited == "index.html":
        with pytest.raises(InkhornError, match=edited):
            build(site, "two")
    else:
        build(site, "two")
        assert contents(site) == fresh(tmp_path) | ({edited: b"mine"} if edited else {})


@pytest.mark.parametrize("folder", ["docs", "."], ids=["in a folder", "at the top"])
def test_a_site_comes_through_git_byte_for_byte_whatever_the_users_rules(tmp_path, folder):
    repository, own = (
        tmp_path / "repository",
        {".gitattributes": b"* text eol=crlf\n", ".gitignore": b"*.whl\n*.bin\nlib/\n"},
    )
    write_files(repository, own)
    build(repository / folder)
    assert own.items() <= contents(repository).items()
    git(repository, "init")
    assert ignored_files(repository / folder) == []
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Site")
    git(tmp_path, "clone", "repository", "clone")
    checked = ("static/**/*", "models/**/*", "wheels/*")
    assert read_files(tmp_path / "clone" / folder, *checked) == read_files(repository / folder, *checked)
    assert set(build(tmp_path / "clone" / folder, "two")) <= own.keys()


def test_files_that_the_users_own_gitignore_leaves_out_are_named(site):
    git(site, "init")
    write_files(site, {".gitignore": b"models/\n"})
    assert "models/one/w.bin" in ignored_files(site)
