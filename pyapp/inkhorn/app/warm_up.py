"""What a first translation needs. The worker imports this before it takes its snapshot of Python's memory.

A snapshot outlives the page, so these modules must keep no JavaScript object, random value or time.
"""

import importlib
import os
import sys

from inkhorn.documents.text.sentences import split_sentences
from inkhorn.languages.classifier import EXTRACT
from inkhorn.languages.detection import language_of

MODULES = (
    "inkhorn.app.library.generation",
    "inkhorn.app.page.settings",
    "inkhorn.app.page.translation",
    "inkhorn.decoding.strategies.greedy",
)

for module in MODULES:
    importlib.import_module(module)

# These read their tables on first use.
split_sentences("This is one sentence. That is another.")
language_of("This is one sentence.")


def _loaded_from() -> list[str]:
    specs = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
    files = (spec.cached or spec.origin for spec in specs if spec and spec.has_location)
    return list(filter(os.path.exists, files))


# The files that nothing will read again. The worker's are in memory, so it deletes them.
SPENT = "\n".join([*_loaded_from(), str(EXTRACT)])
