"""Nothing leaves the site's origin, on a host that sends no policy of its own."""

from urllib.parse import unquote_plus

from playwright.async_api import expect

from tests.support.browsers import EnginePage, offline_state, open_app, translate_in
from tests.support.hosts import hosting

REACH = """
import js
async def outcome(attempt):
    try:
        await attempt
        return "reached"
    except Exception:
        return "refused"
from inkhorn_worker import importModule
[await outcome(js.fetch(url + "note.js", mode="no-cors")), await outcome(importModule(url + "note.js"))]
"""
OPEN_TO_ALL = {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}


async def test_no_request_leaves_the_origin_or_carries_the_text_and_other_origins_are_closed(
    context, host, site, tmp_path
):
    requests, complaints = [], []
    context.on("request", lambda request: requests.append(request))
    context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page = await open_app(context, host.url)
    assert "Zanzibar" in await translate_in(page, "My secret is in Zanzibar.")
    file = {"name": "Zanzibar.md", "mimeType": "text/markdown", "buffer": b"# The door is in Zanzibar.\n"}
    await page.get_by_test_id("file").set_input_files(file)
    await expect(page.get_by_test_id("target")).to_contain_text("Tür")
    assert await offline_state(page) == "ready"

    assert complaints == []  # such as an attempt that the policy blocked
    assert any(request.url.endswith(".pack") for request in requests), (
        "the worker's requests must be seen too"
    )
    assert [request.url for request in requests if not request.url.startswith(host.url)] == []
    for method, path, headers in host.requests:
        assert method == "GET" and "zanzibar" not in unquote_plus(f"{path} {headers}").lower()
        assert host.find(path).is_file(), path

    (tmp_path / "note.js").write_text("export {};")
    with hosting(tmp_path) as other:
        other.headers = OPEN_TO_ALL
        engine = await EnginePage.open(context, host.url)
        assert await engine.python(REACH, url=other.url) == ["refused", "refused"]
        assert await page.evaluate("(url) => fetch(url).then(() => true, () => false)", other.url) is False
        assert other.requests == []
        # The same server is there for a page without the policy.
        assert await engine.page.evaluate("async (url) => (await fetch(url + 'note.js')).ok", other.url)
