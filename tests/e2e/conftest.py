"""Built sites, their servers, and Chromium."""

from pathlib import Path

import pytest

from inkhorn.convert import convert
from inkhorn.site import build_site
from inkhorn.site.entries import HEADERS
from tests.prepare import SMOLLM, T5_SMALL
from tests.support.browsers import EnginePage, chromium, new_context
from tests.support.hosts import hosting, serving
from tests.support.tiny_checkpoints import write_checkpoint


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """t5-small in int8 and fp32. Tests must not change this folder."""
    return build_site(tmp_path_factory.mktemp("site"), [T5_SMALL], ["int8", "fp32"])


@pytest.fixture(scope="session")
def site_url(site):
    with serving(site) as url:
        yield url


@pytest.fixture(scope="session")
def chat_site_url(tmp_path_factory):
    """t5-small and SmolLM2, in int8."""
    with serving(build_site(tmp_path_factory.mktemp("chat-site"), [T5_SMALL, SMOLLM])) as url:
        yield url


@pytest.fixture
def host(site):
    """The site on a plain host of this test's own, under a sub-path."""
    with hosting(site, "/a/b/") as host:
        yield host


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    """A converted model of a few megabytes, in fp32. It writes nonsense, but always the same."""
    folder = tmp_path_factory.mktemp("tiny")
    convert(str(write_checkpoint("t5", folder / "checkpoint")), folder / "tiny-t5", "fp32")
    return folder / "tiny-t5"


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """The folders of a tiny translator and a tiny chat model, for tests in which the words do not matter."""
    folder = tmp_path_factory.mktemp("tiny-models")
    tasks = {"task_specific_params": {"translation_en_to_de": {"prefix": "translate English to German: "}}}
    for family, name, change in (("t5", "tiny-translator", tasks), ("llama", "tiny-chatter", None)):
        convert(str(write_checkpoint(family, folder / family, change=change)), folder / name, "fp32")
    return [str(folder / name) for name in ("tiny-translator", "tiny-chatter")]


@pytest.fixture(scope="session")
def tiny_site(tmp_path_factory, tiny_models):
    """Tests must not change this folder."""
    return build_site(tmp_path_factory.mktemp("tiny-site"), tiny_models)


@pytest.fixture(scope="session")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture
async def context(browser):
    """A visitor who has never been here."""
    async with await new_context(browser) as context:
        yield context


@pytest.fixture(scope="session")
def engine_host(site):
    with hosting(site) as host:
        host.headers = HEADERS
        yield host


@pytest.fixture(scope="session")
def publish(engine_host):
    """`publish(folder)` gives the URL at which `engine` finds that folder."""

    def mount(folder):
        prefix = f"/published/{len(engine_host.mounts)}/"
        engine_host.mounts[prefix] = Path(folder)
        return engine_host.origin + prefix

    return mount


@pytest.fixture(scope="session")
async def engine(browser, engine_host):
    """One running engine for all tests that only need Python in a browser. Close the models you load."""
    async with await new_context(browser) as context:
        yield await EnginePage.open(context, engine_host.url)
