"""What a first translation needs. The worker imports this before it takes its snapshot of Python's memory.

A snapshot outlives the page, so these modules must keep no JavaScript object, random value or time.
"""

import importlib

MODULES = (
    "inkhorn.app.library.generation",
    "inkhorn.app.page.settings",
    "inkhorn.app.page.translation",
    "inkhorn.decoding.strategies.greedy",
    "sentencex",
)

for module in MODULES:
    importlib.import_module(module)
