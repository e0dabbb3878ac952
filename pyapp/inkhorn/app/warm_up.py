"""What a first translation needs. The worker imports this before it takes its snapshot of Python's memory.

A snapshot outlives the page, so these modules must keep no JavaScript object, random value or time.
"""

import importlib
import os
import sys

from inkhorn.documents.text.sentences import split_sentences
from inkhorn.languages.classifier import EXTRACT
from inkhorn.languages.detection import language_of
from inkhorn.languages.tables import find_language
from inkhorn.model.calibration import Calibration
from inkhorn.model.sureness import Sureness
from inkhorn.tasks.translation.checks import Attempt, check_attempt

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
# The checks compile each language's patterns on first use. These are the default model's main directions.
for code, text in (("de", "Das ist ein Satz."), ("fr", "Ceci est une phrase.")):
    attempt = Attempt(text, 0, Sureness(0), is_complete=True, has_unknown_token=False, is_retry=False)
    check_attempt("This is a sentence.", attempt, find_language("en"), find_language(code), Calibration())


def _loaded_from() -> list[str]:
    specs = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
    files = (spec.cached or spec.origin for spec in specs if spec and spec.has_location)
    return list(filter(os.path.exists, files))


# The files that nothing will read again. The worker's are in memory, so it deletes them.
SPENT = "\n".join([*_loaded_from(), str(EXTRACT)])
