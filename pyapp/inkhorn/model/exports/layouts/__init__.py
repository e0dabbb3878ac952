"""Other tools' exports. Each layout is a small reader that gives a manifest."""

from collections.abc import Sequence
from importlib import import_module

from inkhorn.errors import ModelError, OptionError
from inkhorn.model.exports.layouts.export import Layout, Query
from inkhorn.model.exports.layouts.opening import fetch_files
from inkhorn.model.fetched import FetchedModel
from inkhorn.model.load_options import LAYOUTS, LoadOptions
from inkhorn.model.manifest import MANIFEST_NAME, Precision
from inkhorn.runtime import host
from inkhorn.runtime.interface import Folder
from inkhorn.runtime.progress import OnProgress
from inkhorn.tracing import span

_LAYOUTS: dict[str, Layout] = {name: import_module(f"{__name__}.{name}").LAYOUT for name in LAYOUTS}


async def fetch_export(
    folder: Folder, precision: Precision | None, on_progress: OnProgress | None, options: LoadOptions
) -> FetchedModel:
    names = folder.names()
    name = (options.get("layout") or _recognise(folder, names)).lower()
    layout = _LAYOUTS[name]
    for option, given, known in (
        ("files", options.get("files"), layout.file_roles),
        ("ports", options.get("ports"), layout.port_roles),
    ):
        for role in set(given or ()) - set(known):
            raise OptionError(
                f"The {name} layout has no {role!r} among its {option}. It has: {', '.join(known) or 'none'}."
            )
    query = Query(folder, names, precision, options)
    with span("read layout", "load"):
        export = await layout.read(query)
    with span("start runtime", "load"):
        engine = await host.engine.open_engine(options.get("threads"))
    with span("download", "load"):
        fetched = await fetch_files(export, folder, engine, on_progress)
    query.check_precision(fetched.precision)
    return fetched


def _recognise(folder: Folder, names: Sequence[str] | None) -> str:
    if names is None:
        raise ModelError(
            f"{folder.location} has no {MANIFEST_NAME}. Check the address. For another tool's export, "
            f"say which with layout= (--layout): {', '.join(LAYOUTS)}."
        )
    for name in LAYOUTS:
        if _LAYOUTS[name].recognises(names):
            return name
    graphs = [name for name in names if name.endswith(".onnx")]
    raise ModelError(
        f"The graphs in {folder.location} are in no layout that Inkhorn knows: "
        f"{', '.join(graphs[:20]) or 'none'}. "
        f"Say which it is with layout= ({', '.join(LAYOUTS)}), and name the graphs with files=."
    )
