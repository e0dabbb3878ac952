"""A model's files from a host that misbehaves, in CPython."""

import hashlib

import pytest

from inkhorn import DownloadError
from inkhorn.runtime.interface import FileSpec
from inkhorn.runtime.native import remote
from tests.support.hosts import hosting

CONTENTS = {"a.bin": bytes(range(256)) * 100, "b.bin": b"second"}
FILES = [FileSpec(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in CONTENTS.items()]
FAULTS = {
    "cut": {"cut_at": 100},
    "damaged": {"body": bytes(25_600)},
    "overloaded": {"status": 503},
    "stalled": {"cut_at": 100, "stall": True},
}


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(remote, "RETRY_DELAYS", (0, 0))
    for name, data in CONTENTS.items():
        (tmp_path / name).write_bytes(data)
    with hosting(tmp_path) as host:
        yield host


def spoil(host, fault, times):
    def tamper(path, reply):
        if path == "/a.bin" and len(host.gets(path)) <= times:
            vars(reply).update(fault)

    host.tamper = tamper


async def fetch(host):
    files = await remote.RemoteFolder(host.url).fetch(FILES, None)
    return {name: await file.read() for name, file in files.items()}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_broken_download_is_tried_again(host, fault, monkeypatch):
    monkeypatch.setattr(remote, "STALL_SECONDS", 1)
    spoil(host, FAULTS[fault], times=1)
    assert await fetch(host) == CONTENTS
    assert len(host.gets("a.bin")) >= 2


async def test_a_fallback_page_is_refused_by_name_and_good_files_are_kept(host):
    spoil(host, {"headers": {"Content-Type": "text/html"}, "body": b"<!doctype html>"}, times=1)
    with pytest.raises(DownloadError, match=rf"{host.url}a\.bin.*web page"):
        await fetch(host)
    assert await fetch(host) == CONTENTS
    assert len(host.gets("b.bin")) == 1


async def test_offline_a_folder_has_what_it_last_had_and_lacks_what_it_lacked(host, tmp_path):
    folder = remote.RemoteFolder(host.url)
    assert [await folder.read(name) for name in ("late.json", "never.json")] == [None, None]
    (tmp_path / "late.json").write_text("{}")
    assert await folder.read("late.json") == b"{}"
    host.stop()
    assert [await folder.read(name) for name in ("late.json", "never.json")] == [b"{}", None]
    with pytest.raises(DownloadError, match=r"unasked\.json"):
        await folder.read("unasked.json")
