"""The standard classes, in a page of another origin than the site's. builtin_checks.js has the checks."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from inkhorn.site.files import WEB
from tests.support.firefox import firefox, needs_firefox
from tests.support.hosts import hosting
from tests.support.manual import EXAMPLE_SITE, examples

HERE = Path(__file__).parent
ISOLATION = {"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp"}
RUN = "import('/builtin_checks.js').then((checks) => checks.run())"


@pytest.fixture
def own_host(tmp_path, chat_site_url):
    """It has the examples and the manual's code, which all import the site's inkhorn.js."""
    folder = tmp_path / "own"
    shutil.copytree(WEB / "examples", folder / "examples")
    shutil.copy(HERE / "builtin_checks.js", folder)
    script = "\n".join([*examples("embedding.md", "js")[:2], *examples("standard-classes.md", "js")])
    printed = re.findall(r"console\.log\(.*\); // (.*)", script)
    for name, text in {
        "index.html": '<!doctype html><html lang="en"><meta charset="utf-8">',
        "inkhorn.js": f'export * from "{EXAMPLE_SITE}inkhorn.js";',
        "manual.html": examples("embedding.md", "html")[0],
        "manual.js": f"export const expected = {json.dumps(printed)}, printed = [];\n"
        f"const console = {{ log: (line) => printed.push(line) }};\n{script}",
    }.items():
        (folder / name).write_text(text.replace(EXAMPLE_SITE, chat_site_url), encoding="utf-8")
    with hosting(folder) as host:
        yield host


def assert_all_passed(report):
    failures = json.loads(report)
    assert not failures, "\n\n".join(f"{name}: {error}" for name, error in failures.items())


async def test_the_classes_follow_the_drafts_in_an_isolated_page_of_chromium(context, own_host):
    own_host.headers = ISOLATION
    page = await context.new_page()
    await page.goto(own_host.url)
    assert await page.evaluate("crossOriginIsolated")
    assert_all_passed(await page.evaluate(RUN))


@needs_firefox
def test_the_classes_follow_the_drafts_in_a_plain_page_of_firefox(own_host, tmp_path):
    with firefox(tmp_path) as browser:
        browser.open(own_host.url)
        browser.wait_for("html[lang]")
        assert_all_passed(browser.evaluate(f"window.eval({RUN!r})"))


async def test_a_worker_that_a_header_keeps_from_loading_is_explained(context, own_host, chat_site_url):
    own_host.headers = {"Content-Security-Policy": f"script-src 'self' {chat_site_url}"}
    page = await context.new_page()
    await page.goto(own_host.url)
    error = await page.evaluate(
        "import('/inkhorn.js').then(({ LanguageDetector }) => LanguageDetector.create()).catch(String)"
    )
    assert re.match("OperationError: .*Content-Security-Policy.*blob:", error)


def test_a_program_for_chromes_types_checks_against_ours_and_wrong_use_does_not(tmp_path):
    program = (HERE / "builtin_program.ts").read_text(encoding="utf-8")
    ours = (
        f'import {{ Translator, LanguageDetector, Summarizer, LanguageModel }} from "{WEB / "inkhorn.js"}";'
    )
    (tmp_path / "chrome.ts").write_text(program)
    (tmp_path / "ours.ts").write_text(f"{ours}\n{program}")
    options = ["--noEmit", "--strict", "--target", "esnext", "--module", "preserve", "--skipDefaultLibCheck"]
    files = [WEB / "node_modules/@types/dom-chromium-ai/index.d.ts", *tmp_path.glob("*.ts")]
    command = [WEB / "node_modules/.bin/tsc", *options, *files]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
