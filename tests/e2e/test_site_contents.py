"""What a built site holds."""

import re
import subprocess
from pathlib import Path

from inkhorn.site import build_site, models
from inkhorn.site.files import WEB, read_files
from tests.support.browsers import EnginePage

COMPILED_FROM_SOURCE = """
import importlib.util, os, sys
from inkhorn.app.warm_up import SPENT
def has_bytecode(file):
    bytecode = importlib.util.cache_from_source(file)
    return os.path.exists(bytecode) or bytecode in SPENT.splitlines()
specs = [getattr(module, "__dict__", {}).get("__spec__") for module in list(sys.modules.values())]
sources = [spec for spec in specs if spec and (spec.origin or "").endswith(".py")]
sorted(spec.name for spec in sources if not has_bytecode(spec.origin))
"""


def test_the_same_input_builds_the_same_bytes(tiny_t5, tmp_path):
    first, second = (read_files(build_site(tmp_path / name, [str(tiny_t5)]), "**/*") for name in "ab")
    assert [name for name in first.keys() | second.keys() if first.get(name) != second.get(name)] == []


def test_only_a_model_that_surely_fits_opens_before_python_has_checked_it(tiny_t5, monkeypatch):
    (model,) = models.gather_models([str(tiny_t5)], [None])
    described = model.describe()
    assert [described["files"][stage["graph"][0]]["name"][:7] for stage in described["stages"]][:2] == [
        "encoder",
        "decoder",
    ]
    monkeypatch.setattr(models, "MOST_BYTES_OPENED_EARLY", described["size"] - 1)
    assert model.describe()["stages"] == []


def test_every_shipped_package_has_its_licence(site):
    listed = dict(re.findall(r"^(\S+) [\d.rc]+: (\S+)$", (site / "licenses/README.txt").read_text(), re.M))
    wheels = {path.name.partition("-")[0].replace("_", "-").lower() for path in site.glob("static/*/*.whl")}
    scripts = {"pyodide", "onnxruntime-web", "@mlc-ai/web-tokenizers", "@codemirror/view", "@lezer/python"}
    assert wheels | scripts <= listed.keys()
    for name, file in listed.items():
        text = (site / "licenses" / file).read_text(encoding="utf-8")
        assert re.search("licen[cs]e|permission|redistribution", text, re.I), name


def test_no_file_of_the_site_names_the_machine_that_built_it(site):
    for path in [*site.glob("*.*"), *site.glob("static/**/*.js*"), *site.glob("models/**/*.json")]:
        assert str(WEB.parent).encode() not in path.read_bytes(), path


def test_the_type_declarations_accept_right_use_and_refuse_wrong_use(site, tmp_path):
    (tmp_path / "use.ts").write_text(
        f"""import {{ connect }} from "{site / "inkhorn.js"}";
        const engine = await connect({{ onProgress: ({{ fraction }}) => fraction.toFixed() }});
        const {{ signal }} = new AbortController();
        for await (const chunk of engine.stream("a", "b", {{ num_beams: 2, signal }})) chunk.text.trim();
        // @ts-expect-error
        engine.stream("a", "b", {{ num_beams: "two" }});
        """
    )
    options = ["--noEmit", "--strict", "--target", "esnext", "--module", "preserve", "--skipDefaultLibCheck"]
    command = [Path(WEB, "node_modules/.bin/tsc"), *options, "use.ts"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


async def test_translating_compiles_no_python_in_the_browser(context, site_url):
    engine = await EnginePage.open(context, site_url)
    await engine.python(
        """
import inkhorn, inkhorn.app.library.generation, inkhorn.app.page.translation
await inkhorn.translate(await inkhorn.load("google-t5/t5-small"), "Good morning.", to="de")
"""
    )
    assert await engine.python(COMPILED_FROM_SOURCE) == []
