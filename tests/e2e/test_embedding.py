"""Inkhorn in other people's pages: through inkhorn.js, and as a wheel in their Pyodide."""

import json
import re

import pytest
from playwright.async_api import expect

from inkhorn.site.npm import NpmPackages
from tests.support.browsers import EnginePage, PythonError
from tests.support.hosts import hosting
from tests.support.manual import EXAMPLE_SITE, examples
from tests.support.plain_pyodide import write_pyodide

ISOLATION = {"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp"}
STREAM = """async ([model, prompt, options]) => {
    let text = "";
    try {
        for await (const chunk of engine.stream(model, prompt, options)) text += chunk.text;
    } catch (error) {
        return `${error.name}: ${error.message}`;
    }
    return text;
}"""
T5_SMALL, PROMPT, GERMAN = "google-t5/t5-small", "translate English to German: Good morning.", "Guten Morgen."
KERNEL = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
onmessage = async ({ data: cells }) => {
  const outputs = [];
  try {
    const pyodide = await loadPyodide({ packages: ["micropip"] });
    const write = (bytes) => (outputs.at(-1).push(new TextDecoder().decode(bytes)), bytes.length);
    pyodide.setStdout({ write });
    for (const cell of cells) {
      outputs.push([]);
      await pyodide.runPythonAsync(cell);
      pyodide.runPython("import sys; sys.stdout.flush()");
    }
  } catch (error) {
    outputs.push([String(error)]);
  }
  postMessage(outputs.map((parts) => parts.join("").trim()));
};
"""


@pytest.fixture
def own_host(tmp_path):
    """Another origin than the site's, with an empty page."""
    (tmp_path / "index.html").write_text("<!doctype html>")
    with hosting(tmp_path) as host:
        yield host


async def test_the_shipped_example_translates_as_you_type(context, host):
    page = await context.new_page()
    await page.goto(host.url + "examples/embed.html")
    await expect(page.locator("output")).to_have_text(GERMAN)
    await page.get_by_label("English").clear()
    await page.get_by_label("English").press_sequentially("The door is big.")
    await expect(page.locator("output")).to_have_text("Die Tür ist groß.")
    assert await page.evaluate("navigator.serviceWorker.getRegistrations()") == []


async def test_the_manuals_scripts_print_what_it_says_in_an_isolated_page_of_another_origin(
    context, own_host, site_url
):
    script = "\n".join(examples("embedding.md", "js")[2:]).replace(EXAMPLE_SITE, site_url)
    own_host.headers = ISOLATION
    page = await context.new_page()
    await page.goto(own_host.url)
    printed = await page.evaluate(
        f"""async () => {{
            const lines = [], console = {{ log: (line) => lines.push(line) }};
            {script}
            return lines;
        }}"""
    )
    assert printed == re.findall(r"console\.log\(.*\); // (.*)", script)


@pytest.mark.parametrize(
    ("model", "prompt", "options", "start"),
    [
        (T5_SMALL, PROMPT, {"num_beam": 2}, "OptionError: Unknown option 'num_beam'"),
        ("t5-huge", PROMPT, {}, "ModelError: This site has no model 't5-huge'"),
        ("/nowhere/", PROMPT, {}, "ModelError: "),
        (T5_SMALL, "word " * 2000, {}, "InputTooLongError: "),
    ],
    ids=["option", "model", "url", "long prompt"],
)
async def test_errors_keep_their_names_and_the_next_request_works(engine, model, prompt, options, start):
    assert (await engine.page.evaluate(STREAM, [model, prompt, options])).startswith(start)
    assert await engine.page.evaluate(STREAM, [T5_SMALL, PROMPT, {}]) == GERMAN


async def test_streams_may_overlap_be_left_early_or_be_aborted_and_leave_no_cache_behind(engine):
    await engine.python("import gc; gc.collect(); gc.disable()")
    answers = await engine.page.evaluate(
        f"""async ([model, prompt]) => {{
            const stream = {STREAM};
            for await (const chunk of engine.stream(model, prompt, {{ min_new_tokens: 400 }})) break;
            const all = [{{ signal: AbortSignal.abort() }}, {{}}, {{ num_beams: 2 }}];
            return Promise.all(all.map((options) => stream([model, prompt, options])));
        }}""",
        [T5_SMALL, PROMPT],
    )
    assert answers == ["AbortError: The request was aborted.", GERMAN, GERMAN]
    left = await engine.python(
        "from inkhorn.runtime.browser.bridge import import_bridge\n"
        "left = (await import_bridge('ort')).census().tensors; gc.enable(); left"
    )
    assert left == 0


async def test_python_keeps_its_globals_gives_plain_data_and_names_its_errors(engine):
    await engine.python("import numpy; kept = {'a': numpy.arange(2), 'b': (None, 1.5, 'ü')}")
    assert await engine.python("kept") == {"a": [0, 1], "b": [None, 1.5, "ü"]}
    for code, name in (
        ("1 / 0", "ZeroDivisionError"),
        ("1 +", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
    ):
        with pytest.raises(PythonError) as caught:
            await engine.python(code)
        assert caught.value.name == name


async def test_an_abort_ends_an_endless_loop_and_a_closed_engine_refuses(context, host):
    engine = await EnginePage.open(context, host.url)
    outcomes = await engine.page.evaluate(
        """async () => {
            const stop = new AbortController();
            const name = (error) => error.name;
            const options = { signal: stop.signal, onOutput: () => stop.abort() };
            const endless = await engine.python("print(1)\\nwhile True: pass", options).catch(name);
            const next = await engine.python("6 * 7");
            engine.close();
            return [endless, next, await engine.python("1").catch(name)];
        }"""
    )
    assert outcomes == ["AbortError", 42, "WorkerError"]


async def test_the_manuals_pyodide_page_translates(context, own_host, site_url, tmp_path):
    write_pyodide(tmp_path / "pyodide")
    html = examples("embedding.md", "html")[-1]
    published = f"https://cdn.jsdelivr.net/pyodide/v{NpmPackages().version('pyodide')}/full/"
    assert published in html
    html = html.replace(published, "/pyodide/").replace(EXAMPLE_SITE, site_url)
    (tmp_path / "index.html").write_text(html, encoding="utf-8")
    page = await context.new_page()
    await page.add_init_script("onerror = (message) => (document.body.textContent = message)")
    await page.goto(own_host.url)
    await expect(page.locator("body")).not_to_be_empty()
    assert await page.text_content("body") == "Die Tür ist groß."


async def test_the_notebooks_cells_run_in_an_isolated_worker_of_another_origin(
    context, own_host, site, site_url, tmp_path, t5_int8
):
    write_pyodide(tmp_path / "pyodide")
    (tmp_path / "kernel.js").write_text(KERNEL)
    notebook = json.loads((site / "examples/inkhorn.ipynb").read_bytes())
    cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    own_host.headers = ISOLATION
    page = await context.new_page()
    await page.goto(own_host.url)
    outputs = await page.evaluate(
        """(cells) => new Promise((resolve) => {
            const kernel = new Worker("kernel.js", { type: "module" });
            kernel.onmessage = ({ data }) => resolve(data);
            kernel.postMessage(cells);
        })""",
        [cell.replace("http://127.0.0.1:8000/", site_url) for cell in cells],
    )
    french = await t5_int8.generate("translate English to French: Thank you very much.")
    assert outputs[1:3] == ["Die Tür ist groß.", french.text], outputs[-1]
    assert outputs[3].startswith("Die Tür ist") and "groß" not in outputs[3].split()
    assert outputs[4:] == [""]
