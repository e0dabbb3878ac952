"""No module imports itself in a circle, not even inside a function or for a type."""

import re
from graphlib import TopologicalSorter

import grimp

from inkhorn.site.files import WEB


def assert_no_circle(imports):
    assert any(imports.values())
    TopologicalSorter(imports).prepare()  # its error lists the circle


def test_python_has_no_import_circle():
    graph = grimp.build_graph("inkhorn", cache_dir=None)
    assert_no_circle({module: graph.find_modules_directly_imported_by(module) for module in graph.modules})


def test_javascript_has_no_import_circle():
    scripts = [
        path
        for part in ("bridge", "builtin", "engine", "kernel", "page")
        for path in (WEB / part).rglob("*.js")
    ]
    imports = {
        path: {(path.parent / name).resolve() for name in re.findall(r'from "(\.[^"]+)"', path.read_text())}
        for path in [*WEB.glob("*.js"), *scripts]
    }
    assert_no_circle(imports)
