"""One table of a host's faults, against the downloader of CPython and that of the page."""

import gzip
import hashlib
import json
import uuid

import pytest

from inkhorn import DownloadError
from inkhorn.runtime.interface import FileSpec
from inkhorn.runtime.native import remote
from tests.support.hosts import hosting
from tests.support.node_bridge import ScriptError

LARGE = bytes(range(256)) * 100
CONTENTS = {"a.bin": LARGE, "b.bin": b"second"}
FILES = [FileSpec(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in CONTENTS.items()]
WEB_PAGE = {"status": 200, "headers": {"Content-Type": "text/html"}, "body": b"<!doctype html>Sign in"}
TO_WEB_PAGE = {"status": 302, "headers": {"Location": "/index.html"}}
# Each with the reason that the error gives.
FAULTS = {
    "cut": ({"cut_at": 100}, "the connection failed"),
    "cut with no length": ({"cut_at": 100, "headers": {"Content-Length": None}}, "100 bytes where 25,600"),
    "empty": ({"body": b""}, "it has 0 bytes where 25,600 are expected"),
    "too long": ({"body": LARGE + b"more"}, "where 25,600 are expected"),
    "damaged": ({"body": bytes(len(LARGE))}, "its SHA-256 is not the expected one"),
    "overloaded": ({"status": 503}, "the host answers 503"),
    "not there yet": ({"status": 404}, "the host answers 404"),
    "forbidden": ({"status": 403}, "the host answers 403"),
    "a web page": (WEB_PAGE, "the host answers with a web page in its place"),
    "a long web page": (WEB_PAGE | {"body": b" " * 10**6}, "the host answers with a web page in its place"),
    "a redirect to a web page": (TO_WEB_PAGE, "the host answers with a web page in its place"),
}
ODDITIES = {
    "no length": {"headers": {"Content-Length": None}},
    "gzip unasked": {"headers": {"Content-Encoding": "gzip"}, "body": gzip.compress(LARGE)},
    "a wrong type": {"headers": {"Content-Type": "text/html"}},
    "a redirect to the file": {"status": 302, "headers": {"Location": "/copy"}},
}
OUTAGES = {"a sign-in page": WEB_PAGE, "a redirect to one": TO_WEB_PAGE, "overloaded": {"status": 503}}


class InPython:
    def __init__(self, url):
        self.folder = remote.RemoteFolder(url)
        self.read, self.has = self.folder.read, self.folder.has

    async def fetch(self):
        return {name: await file.read() for name, file in (await self.folder.fetch(FILES, None)).items()}


class InJavaScript:
    def __init__(self, url, evaluate):
        self.url, self.evaluate = url, evaluate

    def call(self, call):
        try:
            return self.evaluate(f"(await load('bridge/files')).{call}")
        except ScriptError as error:
            assert str(error).startswith("DownloadError")
            raise DownloadError(str(error)) from None

    async def fetch(self):
        wanted = json.dumps([{"url": self.url + file.name, **vars(file)} for file in FILES])
        read = "(files) => Promise.all(files.map(async (file) => [...(await file.read())]))"
        found = self.call(f"fetchFiles({wanted}, () => {{}}).then({read})")
        return dict(zip(CONTENTS, map(bytes, found), strict=True))

    async def read(self, name):
        data = self.call(f"readFresh('{self.url}{name}').then((bytes) => bytes && [...bytes])")
        return None if data is None else bytes(data)

    async def has(self, name):
        return self.call(f"exists('{self.url}{name}')")


@pytest.fixture
def host(tmp_path):
    for name, data in (CONTENTS | {"copy": LARGE, "index.html": WEB_PAGE["body"]}).items():
        (tmp_path / name).write_bytes(data)
    with hosting(tmp_path, f"/{uuid.uuid4()}/") as host:  # A port may come again, and a stored file with it.
        host.mounts["/"] = tmp_path
        yield host


@pytest.fixture(params=["Python", "JavaScript"])
def downloader(request, host, tmp_path, monkeypatch):
    if request.param == "JavaScript":
        return InJavaScript(host.url, request.getfixturevalue("javascript"))
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(remote, "RETRY_DELAYS", [0] * len(remote.RETRY_DELAYS))
    return InPython(host.url)


def spoil(host, fault, times=float("inf"), name="a.bin"):
    host.requests.clear()

    def tamper(path, reply):
        if path.endswith(name) and len(host.gets(name)) <= times:
            vars(reply).update(fault)

    host.tamper = tamper


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_is_tried_four_times_and_named_and_good_files_are_kept(downloader, host, fault):
    reply, reason = FAULTS[fault]
    spoil(host, reply)
    with pytest.raises(DownloadError, match=rf"Could not download {host.url}a\.bin: .*{reason}"):
        await downloader.fetch()
    assert len(host.gets("a.bin")) == 4

    spoil(host, reply, times=1)
    assert await downloader.fetch() == CONTENTS
    assert (len(host.gets("a.bin")), len(host.gets("b.bin"))) == (2, 0)


async def test_a_stalled_download_is_tried_again(downloader, host, monkeypatch, javascript, request):
    monkeypatch.setattr(remote, "STALL_SECONDS", 1)
    javascript("globalThis.stallMs = 1000")
    request.addfinalizer(lambda: javascript("delete globalThis.stallMs"))
    spoil(host, {"cut_at": 100, "stall": True}, times=1)
    assert await downloader.fetch() == CONTENTS
    assert len(host.gets("a.bin")) >= 2


@pytest.mark.parametrize("oddity", ODDITIES)
async def test_a_right_file_is_taken_however_it_comes(downloader, host, oddity):
    spoil(host, ODDITIES[oddity])
    assert await downloader.fetch() == CONTENTS
    assert len(host.gets("a.bin")) == 1


@pytest.mark.parametrize("outage", OUTAGES)
async def test_an_outage_never_takes_the_place_of_a_stored_file(downloader, host, outage):
    assert await downloader.read("b.bin") == b"second"
    spoil(host, OUTAGES[outage], name="b.bin")
    assert (await downloader.read("b.bin"), await downloader.has("b.bin")) == (b"second", True)
    host.stop()
    assert (await downloader.read("b.bin"), await downloader.has("b.bin")) == (b"second", True)


async def test_a_single_page_hosts_index_means_that_there_is_no_such_file(downloader, host):
    spoil(host, WEB_PAGE, name="config.json")
    assert (await downloader.read("config.json"), await downloader.has("config.json")) == (None, False)


async def test_offline_a_folder_has_what_it_last_had_and_lacks_what_it_lacked(downloader, host, tmp_path):
    assert [await downloader.read(name) for name in ("late.json", "never.json")] == [None, None]
    (tmp_path / "late.json").write_text("{}")
    spoil(host, {"status": 503}, times=1, name="b.bin")
    assert [await downloader.read(name) for name in ("late.json", "b.bin")] == [b"{}", b"second"]
    host.stop()
    names = ("late.json", "b.bin", "never.json")
    assert [await downloader.read(name) for name in names] == [b"{}", b"second", None]
    with pytest.raises(DownloadError, match=r"unasked\.json: the connection failed"):
        await downloader.read("unasked.json")


async def test_a_config_that_unpacks_past_the_limit_is_refused_and_not_asked_for_again(downloader, host):
    packed = gzip.compress(bytes(remote.MOST_BYTES_READ_WHOLE + 1), 1)
    spoil(host, {"headers": {"Content-Encoding": "gzip"}, "body": packed}, times=1, name="b.bin")
    with pytest.raises(DownloadError, match=r"b\.bin is too large.*the limit is 64 MB"):
        await downloader.read("b.bin")
    assert len(host.gets("b.bin")) == 1
    assert await downloader.read("b.bin") == b"second"
